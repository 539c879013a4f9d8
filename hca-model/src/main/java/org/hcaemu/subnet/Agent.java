package org.hcaemu.subnet;

import java.nio.ByteOrder;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.register.NodeDescription;
import org.hcaemu.prm.wire.NodeInfo;
import org.hcaemu.prm.wire.NodeType;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.jspecify.annotations.Nullable;

/** A node's subnet management agent. It turns a Get or a Set into its response. */
public abstract class Agent {
    /** The entries of a port's table of GUIDs, which are one block. */
    public static final int GUIDS = 8;

    private static final int MELLANOX = 0x02c9;
    private static final int HIDES_KEY = 1;

    /** Those of the port that has the node's address: an adapter's only one, or a switch's port 0. */
    public final Partitions partitions = new Partitions();

    private final long[] guids = new long[GUIDS];
    private final int type;
    private final int deviceId;

    /** A node of a {@link NodeType}. */
    protected Agent(int type, int deviceId, long guid) {
        this.type = type;
        this.deviceId = deviceId;
        guids[0] = guid;
    }

    /** The port that has the node's address. */
    protected abstract ManagedPort endPort();

    /** The port that a modifier names, if there is one. */
    protected abstract @Nullable ManagedPort port(int number);

    protected abstract int portCount();

    protected abstract NodeDescription description();

    /** Hears of a {@link PortChange} of the partitions or the GUIDs. */
    protected abstract void onChange(int change);

    /** Serves an attribute that only this kind of node has, and returns the {@link MadStatus}. */
    protected int serveOwn(Smp smp, boolean sets) {
        return MadStatus.UNSUPPORTED;
    }

    /** An entry of the table of GUIDs; 0 if it is not set. The first is the manufacturer's. */
    public final long guid(int index) {
        return guids[index];
    }

    /**
     * Turns a request, which came by a port, into its response.
     *
     * @return false if its M_Key forbids any answer
     */
    public final boolean answer(Smp smp, int arrival, boolean checksKey) {
        PortInfo own = endPort().info;
        boolean sets = smp.method() == MadMethod.SET;
        boolean trusted = !checksKey || own.mKey() == 0 || own.mKey() == smp.mKey();
        if (!trusted && (sets || own.mKeyProtectBits() > HIDES_KEY)) {
            own.mKeyViolations(Math.min(own.mKeyViolations() + 1, Character.MAX_VALUE));
            return false;
        }
        boolean known = smp.baseVersion() == Mads.VERSION && smp.classVersion() == Mads.VERSION;
        smp.status(
                        !known
                                ? MadStatus.BAD_VERSION
                                : Mads.isForAgent(smp) ? serve(smp, sets, arrival) : MadStatus.UNSUPPORTED)
                .method(MadMethod.GET_RESPONSE)
                .returning(smp.mgmtClass() == MadClass.SUBNET_DIRECTED);
        if (!trusted && own.mKeyProtectBits() == HIDES_KEY && smp.attributeId() == SubnetAttribute.PORT_INFO) {
            Mads.valueOf(smp, new PortInfo()).mKey(0);
        }
        return true;
    }

    private int serve(Smp smp, boolean sets, int arrival) {
        return switch (smp.attributeId()) {
            case SubnetAttribute.NODE_INFO ->
                sets ? MadStatus.UNSUPPORTED : describe(Mads.valueOf(smp, new NodeInfo()), arrival);
            case SubnetAttribute.NODE_DESCRIPTION -> {
                Mads.valueOf(smp, new NodeDescription()).copy(description());
                yield sets ? MadStatus.UNSUPPORTED : MadStatus.OK;
            }
            case SubnetAttribute.PORT_INFO -> servePort(smp, sets, arrival);
            case SubnetAttribute.PKEY_TABLE -> servePartitions(smp, sets);
            case SubnetAttribute.GUID_INFO -> serveGuids(smp, sets);
            case SubnetAttribute.EXTENDED_PORT_INFO -> {
                // The link has none of the manufacturer's own speeds.
                smp.data(new byte[Smp.DATA_COUNT]);
                yield sets ? MadStatus.UNSUPPORTED : MadStatus.OK;
            }
            default -> serveOwn(smp, sets);
        };
    }

    private int describe(NodeInfo node, int arrival) {
        node.clear()
                .baseVersion(Mads.VERSION)
                .classVersion(Mads.VERSION)
                .nodeType(type)
                .numPorts(portCount())
                .systemImageGuid(guids[0])
                .nodeGuid(guids[0])
                .portGuid(guids[0])
                .partitionCap(Partitions.SIZE)
                .deviceId(deviceId)
                .localPortNum(arrival)
                .vendorId(MELLANOX);
        return MadStatus.OK;
    }

    /** The modifier's top bit only says that the manager knows of the extended speeds. */
    private int servePort(Smp smp, boolean sets, int arrival) {
        ManagedPort port = port(smp.attributeModifier() & Integer.MAX_VALUE);
        if (port == null) {
            return MadStatus.BAD_VALUE;
        }
        PortInfo value = Mads.valueOf(smp, new PortInfo());
        boolean reregisters = sets && value.clientReregister();
        boolean valid = !sets || port.set(value);
        value.copy(port.info).localPortNum(arrival).clientReregister(reregisters && valid);
        return valid ? MadStatus.OK : MadStatus.BAD_VALUE;
    }

    /** A switch enforces no partition on its outer ports, so they have no tables. */
    private int servePartitions(Smp smp, boolean sets) {
        int block = type == NodeType.SWITCH ? smp.attributeModifier() : (char) smp.attributeModifier();
        if (block < 0 || block >= Partitions.SIZE / Partitions.BLOCK) {
            return MadStatus.BAD_VALUE;
        }
        int at = smp.offset() + Smp.DATA_OFFSET;
        if (sets && partitions.set(block, smp.buffer(), at)) {
            onChange(PortChange.PKEY);
        }
        partitions.copyTo(block, smp.mutableBuffer(), at);
        return MadStatus.OK;
    }

    private int serveGuids(Smp smp, boolean sets) {
        if (smp.attributeModifier() != 0) {
            return MadStatus.BAD_VALUE;
        }
        boolean changes = false;
        for (int i = 0; i < GUIDS; i++) {
            int at = smp.offset() + Smp.DATA_OFFSET + i * Long.BYTES;
            long wanted = sets && i > 0 ? smp.buffer().getLong(at, ByteOrder.BIG_ENDIAN) : guids[i];
            changes |= wanted != guids[i];
            guids[i] = wanted;
            smp.mutableBuffer().putLong(at, wanted, ByteOrder.BIG_ENDIAN);
        }
        if (changes) {
            onChange(PortChange.GUID);
        }
        return MadStatus.OK;
    }
}
