package org.hcaemu.host.verbs;

import org.hcaemu.host.Checks;

/** A source address for RoCE packets. It decides their headers: a GRH, or IPv4 or IPv6 and UDP; a VLAN tag or none. */
public record GidEntry(Gid gid, Version version, int vlan) {
    /** In place of a VLAN's number: packets have no tag. */
    public static final int NO_VLAN = -1;

    private static final int LAST_VLAN = 4094;

    /** The versions of RoCE. */
    public enum Version {
        V1,
        V2
    }

    public GidEntry {
        Checks.within("vlan", vlan, NO_VLAN, LAST_VLAN);
    }

    /** An entry without a VLAN. */
    public GidEntry(Gid gid, Version version) {
        this(gid, version, NO_VLAN);
    }
}
