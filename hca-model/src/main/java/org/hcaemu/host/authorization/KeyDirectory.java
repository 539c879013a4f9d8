package org.hcaemu.host.authorization;

import org.hcaemu.host.verbs.RemoteRegion;

/** What a peer learns of a tag on connecting: its table of key descriptors, and what to add to a scalable key. */
public record KeyDirectory(RemoteRegion table, boolean scalable, int keyOffset) {}
