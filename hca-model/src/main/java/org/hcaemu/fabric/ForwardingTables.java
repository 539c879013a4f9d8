package org.hcaemu.fabric;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.prm.wire.SwitchInfo;
import org.hcaemu.subnet.Mads;
import org.hcaemu.wire.Lids;

/** Where an InfiniBand switch sends each LID and each group. Only its manager fills them. */
final class ForwardingTables {
    static final int NO_PORT = 0xff;
    static final int LIDS_IN_BLOCK = 64;
    static final int GROUPS_IN_BLOCK = 32;

    /** The modifier of a block of groups has here which 16 ports it is about. */
    static final int POSITION_SHIFT = 28;

    private static final int GROUPS = 1024;
    private static final int POSITIONS = 16;

    final SwitchInfo info =
            new SwitchInfo().allocate().linearFdbCap(Lids.FIRST_MULTICAST).multicastFdbCap(GROUPS);

    private final byte[] ports = new byte[Lids.FIRST_MULTICAST];
    private final char[] masks = new char[GROUPS * POSITIONS];
    private final BitSet everRouted = new BitSet();
    private int top;

    ForwardingTables() {
        Arrays.fill(ports, (byte) NO_PORT);
    }

    int portOf(long lid) {
        return lid > top ? NO_PORT : Byte.toUnsignedInt(ports[(int) lid]);
    }

    boolean everRouted(long lid) {
        return everRouted.get((int) lid);
    }

    boolean isMember(long multicastLid, int port) {
        int group = (int) multicastLid - Lids.FIRST_MULTICAST;
        return group < GROUPS && (masks[group * POSITIONS + port / Character.SIZE] >> port % Character.SIZE & 1) != 0;
    }

    /** Serves the attributes of a switch, and returns the {@link MadStatus}. */
    int serve(Smp smp, boolean sets) {
        return switch (smp.attributeId()) {
            case SubnetAttribute.SWITCH_INFO -> serveInfo(Mads.valueOf(smp, new SwitchInfo()), sets);
            case SubnetAttribute.LINEAR_FORWARDING_TABLE -> serveLids(smp, sets);
            case SubnetAttribute.MULTICAST_FORWARDING_TABLE -> serveGroups(smp, sets);
            default -> MadStatus.UNSUPPORTED;
        };
    }

    private int serveInfo(SwitchInfo value, boolean sets) {
        boolean valid = !sets || value.linearFdbTop() < ports.length;
        if (sets && valid) {
            top = value.linearFdbTop();
            info.linearFdbTop(top)
                    .lifeTimeValue(value.lifeTimeValue())
                    .portStateChange(info.portStateChange() && !value.portStateChange());
        }
        value.copy(info);
        return valid ? MadStatus.OK : MadStatus.BAD_VALUE;
    }

    private int serveLids(Smp smp, boolean sets) {
        int block = smp.attributeModifier();
        if (block < 0 || block >= ports.length / LIDS_IN_BLOCK) {
            return MadStatus.BAD_VALUE;
        }
        int first = block * LIDS_IN_BLOCK;
        if (sets) {
            smp.buffer().getBytes(Smp.DATA_OFFSET, ports, first, LIDS_IN_BLOCK);
            IntStream.range(first, first + LIDS_IN_BLOCK)
                    .filter(lid -> ports[lid] != (byte) NO_PORT)
                    .forEach(everRouted::set);
        }
        smp.mutableBuffer().putBytes(Smp.DATA_OFFSET, ports, first, LIDS_IN_BLOCK);
        return MadStatus.OK;
    }

    private int serveGroups(Smp smp, boolean sets) {
        int position = smp.attributeModifier() >>> POSITION_SHIFT;
        int block = smp.attributeModifier() & ((1 << POSITION_SHIFT) - 1);
        if (block >= GROUPS / GROUPS_IN_BLOCK) {
            return MadStatus.BAD_VALUE;
        }
        for (int i = 0; i < GROUPS_IN_BLOCK; i++) {
            int entry = (block * GROUPS_IN_BLOCK + i) * POSITIONS + position;
            int at = Smp.DATA_OFFSET + i * Character.BYTES;
            masks[entry] = sets ? smp.buffer().getChar(at, ByteOrder.BIG_ENDIAN) : masks[entry];
            smp.mutableBuffer().putChar(at, masks[entry], ByteOrder.BIG_ENDIAN);
        }
        return MadStatus.OK;
    }
}
