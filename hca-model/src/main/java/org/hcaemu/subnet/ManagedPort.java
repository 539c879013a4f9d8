package org.hcaemu.subnet;

import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.wire.PhysicalState;
import org.hcaemu.prm.wire.PortCapability;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.wire.Lids;

/** A port's PortInfo, and the states that its link and its manager take it through. It has four lanes of 25 Gb/s. */
public final class ManagedPort {
    /** The prefix of a port's GIDs until its manager gives another. */
    public static final long LINK_LOCAL = 0xfe80L << 48;

    private static final int FOUR_LANES = 2;
    private static final int ALL_WIDTHS = 3;
    private static final int ANY_WIDTH = 0xff;
    private static final int FASTEST_SPEED = 4;
    private static final int ALL_SPEEDS = 7;
    private static final int ANY_SPEED = 0xf;
    private static final int FASTEST_EXTENDED = 2;
    private static final int ALL_EXTENDED = 3;
    private static final int ANY_EXTENDED = 0x1f;
    private static final int ONE_LANE_FOR_DATA = 1;
    private static final int RESPONSE_TIME = 16;

    /** The node that has the port. */
    public interface Owner {
        /** Hears of a {@link PortChange}. */
        void onChange(int change);

        /** The manager has turned the link on or off. */
        void enableLink(boolean on);
    }

    /** Read it freely. Its capabilities and its counters are the owner's to change. */
    public final PortInfo info = new PortInfo().allocate();

    private final Owner owner;

    // What each packet needs, decoded whenever it changes.
    private int state = PortState.DOWN;
    private int lid;
    private int pathMask;

    public ManagedPort(Owner owner, int capabilities) {
        this.owner = owner;
        info.gidPrefix(LINK_LOCAL)
                .capabilityMask(capabilities | PortCapability.EXTENDED_SPEEDS | PortCapability.SYSTEM_IMAGE_GUID)
                .portState(state)
                .portPhysicalState(PhysicalState.POLLING)
                .linkDownDefaultState(PhysicalState.POLLING)
                .linkWidthSupported(ALL_WIDTHS)
                .linkWidthEnabled(ALL_WIDTHS)
                .linkWidthActive(FOUR_LANES)
                .linkSpeedSupported(ALL_SPEEDS)
                .linkSpeedEnabled(ALL_SPEEDS)
                .linkSpeedActive(FASTEST_SPEED)
                .linkSpeedExtSupported(ALL_EXTENDED)
                .linkSpeedExtEnabled(ALL_EXTENDED)
                .linkSpeedExtActive(FASTEST_EXTENDED)
                .mtuCap(PathMtu.BYTES_4096)
                .neighborMtu(PathMtu.BYTES_4096)
                .vlCap(ONE_LANE_FOR_DATA)
                .operationalVls(ONE_LANE_FOR_DATA)
                .guidCap(Agent.GUIDS)
                .respTimeValue(RESPONSE_TIME);
    }

    /** One of {@link PortState}. */
    public int state() {
        return state;
    }

    public int lid() {
        return lid;
    }

    /** Whether a LID is one of those that the port answers to. */
    public boolean hasLid(long address) {
        return (address & ~pathMask) == lid && lid != 0;
    }

    /** The port's LID with these path bits, as far as its LMC allows any. */
    public int lidWith(long pathBits) {
        return lid | ((int) pathBits & pathMask);
    }

    /** The link has come or gone. The port keeps its LID, and waits for its manager. */
    public void link(boolean up) {
        if (up != (state != PortState.DOWN)) {
            if (up || info.portPhysicalState() != PhysicalState.DISABLED) {
                info.portPhysicalState(up ? PhysicalState.LINK_UP : PhysicalState.POLLING);
            }
            enter(up ? PortState.INIT : PortState.DOWN);
        }
    }

    /** Makes it a switch's port 0, which has no link and is always active. */
    public void activate() {
        link(true);
        enter(PortState.ACTIVE);
    }

    /** Takes what a manager may set. Returns false, having changed nothing, if any of that is not valid. */
    boolean set(PortInfo wanted) {
        if (!isNextState(wanted.portState()) || !isValidLink(wanted) || !isValidAddress(wanted)) {
            return false;
        }
        info.mKey(wanted.mKey())
                .mKeyProtectBits(wanted.mKeyProtectBits())
                .masterSmLid(wanted.masterSmLid())
                .masterSmSl(wanted.masterSmSl())
                .subnetTimeout(wanted.subnetTimeout())
                .neighborMtu(wanted.neighborMtu() == 0 ? info.neighborMtu() : wanted.neighborMtu())
                .vlStallCount(wanted.vlStallCount())
                .hoqLife(wanted.hoqLife())
                .localPhyErrors(wanted.localPhyErrors())
                .overrunErrors(wanted.overrunErrors())
                .mKeyViolations(wanted.mKeyViolations() == 0 ? 0 : info.mKeyViolations())
                .pKeyViolations(wanted.pKeyViolations() == 0 ? 0 : info.pKeyViolations())
                .qKeyViolations(wanted.qKeyViolations() == 0 ? 0 : info.qKeyViolations());
        setAddress(wanted);
        setState(wanted);
        if (wanted.clientReregister()) {
            owner.onChange(PortChange.CLIENT_REREG);
        }
        return true;
    }

    private boolean isNextState(int wanted) {
        return wanted <= PortState.DOWN
                || (wanted == state + 1 && wanted >= PortState.ARMED && wanted <= PortState.ACTIVE);
    }

    /** The link has one width and one speed, so a manager can't choose less. */
    private static boolean isValidLink(PortInfo wanted) {
        int physical = wanted.portPhysicalState();
        return (physical == 0 || physical == PhysicalState.POLLING || physical == PhysicalState.DISABLED)
                && isAll(wanted.linkWidthEnabled(), ALL_WIDTHS, ANY_WIDTH)
                && isAll(wanted.linkSpeedEnabled(), ALL_SPEEDS, ANY_SPEED)
                && isAll(wanted.linkSpeedExtEnabled(), ALL_EXTENDED, ANY_EXTENDED)
                && wanted.neighborMtu() <= PathMtu.BYTES_4096
                && wanted.operationalVls() <= ONE_LANE_FOR_DATA;
    }

    private static boolean isAll(int wanted, int all, int any) {
        return wanted == 0 || wanted == all || wanted == any;
    }

    private static boolean isValidAddress(PortInfo wanted) {
        return wanted.lid() < Lids.FIRST_MULTICAST
                && wanted.lid() % (1 << wanted.lmc()) == 0
                && wanted.mKeyLeasePeriod() == 0;
    }

    private void setAddress(PortInfo wanted) {
        boolean moves = wanted.lid() != lid || wanted.lmc() != info.lmc();
        boolean renames = wanted.gidPrefix() != info.gidPrefix();
        info.lid(wanted.lid()).lmc(wanted.lmc()).gidPrefix(wanted.gidPrefix());
        lid = wanted.lid();
        pathMask = (1 << wanted.lmc()) - 1;
        if (moves) {
            owner.onChange(PortChange.LID);
        }
        if (renames) {
            owner.onChange(PortChange.GUID);
        }
    }

    /** A link that is told to go down, or to poll, trains again. */
    private void setState(PortInfo wanted) {
        if (wanted.portPhysicalState() == PhysicalState.DISABLED) {
            info.portPhysicalState(PhysicalState.DISABLED);
            owner.enableLink(false);
        } else if (wanted.portPhysicalState() == PhysicalState.POLLING || wanted.portState() == PortState.DOWN) {
            owner.enableLink(false);
            if (state == PortState.DOWN) {
                info.portPhysicalState(PhysicalState.POLLING);
            }
            owner.enableLink(true);
        } else if (wanted.portState() != 0) {
            enter(wanted.portState());
        }
    }

    private void enter(int next) {
        state = next;
        info.portState(next);
        switch (next) {
            case PortState.DOWN -> owner.onChange(PortChange.DOWN);
            case PortState.INIT -> owner.onChange(PortChange.INITIALIZED);
            case PortState.ACTIVE -> owner.onChange(PortChange.ACTIVE);
            default -> {}
        }
    }
}
