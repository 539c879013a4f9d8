package org.hcaemu.cli.net;

import org.hcaemu.bus.LinkLayer;
import org.hcaemu.trace.Bytes;

/**
 * One frame of a capture file.
 *
 * @param number its place in the file, from 1, as Wireshark counts
 * @param time nanoseconds since 1970, or 0 if the file does not say
 * @param bytes what was kept of it, from the Ethernet header or the LRH on, and without an FCS
 * @param missing how many more bytes it had, which the capture's snapshot length cut off
 */
public record CapturedFrame(long number, long time, LinkLayer link, Bytes bytes, long missing) {}
