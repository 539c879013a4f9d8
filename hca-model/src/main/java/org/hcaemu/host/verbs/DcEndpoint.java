package org.hcaemu.host.verbs;

/** What an initiator needs to know of a DC target. */
public record DcEndpoint(int dctn, long accessKey, Gid gid, long mac) {
    /** The same target, as an initiator with another key would address it. */
    public DcEndpoint withAccessKey(long key) {
        return new DcEndpoint(dctn, key, gid, mac);
    }
}
