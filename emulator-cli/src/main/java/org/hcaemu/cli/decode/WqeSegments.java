package org.hcaemu.cli.decode;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.WqeDissection;
import org.hcaemu.trace.WqeFetched;

/** Takes a send WQE apart without knowing its queue. The transport shows in what follows the control segment. */
final class WqeSegments {
    private static final int UNIT = ControlSegment.SIZE;
    private static final int TRANSLATIONS = UNIT + UmrControlSegment.SIZE + MkeyContext.SIZE;

    private WqeSegments() {}

    static List<Event.Part> afterControl(Bytes wqe) {
        int opcode = new ControlSegment().wrap(wqe.buffer(), 0).opcode();
        List<Event.Part> parts = new ArrayList<>(
                WqeDissection.parts(wqe, wqe.length() < 2 * UNIT ? ServiceType.RC : formatOf(wqe, opcode)));
        parts.remove(0);
        if (opcode == WqeOpcode.UMR
                && parts.size() == 2
                && wqe.length() > TRANSLATIONS
                && new UmrControlSegment().wrap(wqe.buffer(), UNIT).inline()) {
            int mode = new MkeyContext()
                    .wrap(wqe.buffer(), TRANSLATIONS - MkeyContext.SIZE)
                    .accessMode1_0();
            Structure entry = mode <= MkeyAccessMode.MTT ? Mtt.layout() : Klm.layout();
            for (int at = TRANSLATIONS; at + entry.size() <= wqe.length(); at += entry.size()) {
                parts.add(new Event.Part(entry, wqe.slice(at, entry.size())));
            }
        }
        return parts;
    }

    /**
     * An address vector and an XRC segment have 0 where a data segment has its key; an Ethernet segment, its length.
     */
    private static int formatOf(Bytes wqe, int opcode) {
        DataSegment asData = new DataSegment().wrap(wqe.buffer(), UNIT);
        boolean send = opcode == WqeOpcode.SEND || opcode == WqeOpcode.SEND_IMM;
        boolean roomForAddress = wqe.length() >= UNIT + AddressVector.SIZE;
        if (send
                && roomForAddress
                && asData.lkey() == 0
                && new AddressVector().wrap(wqe.buffer(), UNIT).ext()) {
            return ServiceType.UD;
        }
        if (roomForAddress && isForDcTarget(wqe, opcode)) {
            return ServiceType.DCI;
        }
        if (opcode == WqeOpcode.LSO || opcode == WqeOpcode.ENHANCED_MPSW) {
            return WqeFetched.ETHERNET;
        }
        if (asData.inline()) {
            return ServiceType.RC;
        }
        if (send && asData.byteCount() == 0) {
            return WqeFetched.ETHERNET;
        }
        return asData.lkey() == 0 && asData.addr() == 0 ? ServiceType.XRC : ServiceType.RC;
    }

    /** The way to a RoCE target has a MAC address after 0, where an RC WQE has a length, and its request follows. */
    private static boolean isForDcTarget(Bytes wqe, int opcode) {
        AddressVector vector = new AddressVector().wrap(wqe.buffer(), UNIT);
        DataSegment first = new DataSegment().wrap(wqe.buffer(), UNIT);
        DataSegment second = new DataSegment().wrap(wqe.buffer(), 2 * UNIT);
        boolean atomic = opcode >= WqeOpcode.ATOMIC_CS && opcode <= WqeOpcode.ATOMIC_MASKED_FA;
        boolean inlineSend = first.inline() && UNIT + InlineSegment.SIZE + (long) first.byteCount() <= wqe.length();
        return opcode < WqeOpcode.UMR
                && opcode != WqeOpcode.LSO
                && !inlineSend
                && vector.ext()
                && vector.grh()
                && vector.rmac() != 0
                && second.byteCount() == 0
                && !second.inline()
                && (!atomic || wqe.length() >= UNIT + AddressVector.SIZE + 3 * UNIT);
    }
}
