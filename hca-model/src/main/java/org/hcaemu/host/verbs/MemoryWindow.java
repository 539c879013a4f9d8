package org.hcaemu.host.verbs;

import org.agrona.DirectBuffer;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyAccessMode;

/** A key for peers that a WQE binds to part of a region. Each bind changes its variant byte. */
public final class MemoryWindow extends Region {
    /** The two kinds of the InfiniBand specification. */
    public enum Type {
        /** Works through any QP of the PD, and is unbound by binding it again. */
        ONE,
        /** Works through the QP that bound it alone, and must be invalidated, from either end, before the next bind. */
        TWO
    }

    private final Type type;

    MemoryWindow(ProtectionDomain domain, Type type) {
        super(domain, freeKey(MkeyAccessMode.KLMS, Klm.SIZE), key -> key.enRinval(type == Type.TWO));
        this.type = type;
    }

    public Type type() {
        return type;
    }

    /** A window holds nothing: if its region goes, the device refuses access through it. */
    @Override
    void releaseMemory() {}

    /** A window is for peers, so no WQE of this host scatters through it. */
    @Override
    boolean writeBehind(long offset, DirectBuffer from, int index, int count) {
        return false;
    }
}
