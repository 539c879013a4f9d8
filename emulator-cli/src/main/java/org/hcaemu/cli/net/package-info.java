/**
 * Frames from outside the process: TAP devices, sockets, and capture files.
 * Sockets use the framing of QEMU's stream and dgram network back ends.
 * Threads of their own do the waiting, so the device never blocks.
 */
@Internal
@NullMarked
package org.hcaemu.cli.net;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
