package org.hcaemu.cli.decode;

import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;

/** Takes a WQE apart without knowing its queue. The transport shows in what follows the control segment. */
final class WqeSegments {
    private static final int UNIT = ControlSegment.SIZE;

    private final Bytes wqe;
    private final DirectBuffer buffer;
    private final List<Event.Part> parts = new ArrayList<>();
    private int at = UNIT;

    private WqeSegments(Bytes wqe) {
        this.wqe = wqe;
        buffer = wqe.buffer();
    }

    static List<Event.Part> afterControl(Bytes wqe) {
        WqeSegments segments = new WqeSegments(wqe);
        int opcode = new ControlSegment().wrap(wqe.buffer(), 0).opcode();
        if (wqe.length() >= 2 * UNIT) {
            segments.transport(opcode);
            segments.operation(opcode);
            segments.data();
        }
        return segments.parts;
    }

    private void transport(int opcode) {
        DataSegment asData = new DataSegment().wrap(buffer, at);
        boolean send = opcode == WqeOpcode.SEND || opcode == WqeOpcode.SEND_IMM;
        boolean roomForAddress = wqe.length() >= at + AddressVector.SIZE;
        if (send
                && roomForAddress
                && asData.lkey() == 0
                && new AddressVector().wrap(buffer, at).ext()) {
            take(AddressVector.layout(), AddressVector.SIZE);
        } else if (opcode == WqeOpcode.LSO
                || opcode == WqeOpcode.ENHANCED_MPSW
                || (send && asData.byteCount() == 0 && !asData.inline())) {
            int header = new EthernetSegment().wrap(buffer, at).inlineHeaderSize();
            take(
                    EthernetSegment.layout(),
                    Math.max(EthernetSegment.SIZE, EthernetSegment.INLINE_HEADER_OFFSET + header));
        } else if (opcode != WqeOpcode.UMR && !asData.inline() && asData.lkey() == 0 && asData.addr() == 0) {
            take(XrcSegment.layout(), XrcSegment.SIZE);
        }
    }

    private void operation(int opcode) {
        switch (opcode) {
            case WqeOpcode.RDMA_WRITE, WqeOpcode.RDMA_WRITE_IMM, WqeOpcode.RDMA_READ ->
                take(RemoteAddressSegment.layout());
            case WqeOpcode.ATOMIC_CS, WqeOpcode.ATOMIC_FA, WqeOpcode.ATOMIC_MASKED_FA ->
                take(RemoteAddressSegment.layout(), AtomicSegment.layout());
            case WqeOpcode.ATOMIC_MASKED_CS -> take(RemoteAddressSegment.layout(), MaskedAtomicSegment.layout());
            case WqeOpcode.UMR -> umr();
            default -> {}
        }
    }

    /** Whether inline translations are MTTs or KLMs depends on the key, which the WQE need not describe. */
    private void umr() {
        take(UmrControlSegment.layout(), MkeyContext.layout());
        if (at < wqe.length() && new UmrControlSegment().wrap(buffer, UNIT).inline()) {
            boolean pages = new MkeyContext()
                            .wrap(buffer, UNIT + UmrControlSegment.SIZE)
                            .accessMode1_0()
                    <= MkeyAccessMode.MTT;
            Structure entry = pages ? Mtt.layout() : Klm.layout();
            for (; at + entry.size() <= wqe.length(); at += entry.size()) {
                parts.add(new Event.Part(entry, wqe.slice(at, entry.size())));
            }
        }
    }

    private void data() {
        while (at + UNIT <= wqe.length()) {
            InlineSegment inline = new InlineSegment().wrap(buffer, at);
            take(
                    inline.inline() ? InlineSegment.layout() : DataSegment.layout(),
                    inline.inline() ? InlineSegment.SIZE + inline.byteCount() : UNIT);
        }
    }

    private void take(Structure... structures) {
        for (Structure structure : structures) {
            take(structure, structure.size());
        }
    }

    private void take(Structure structure, int length) {
        if (at + structure.size() <= wqe.length()) {
            parts.add(new Event.Part(structure, wqe.slice(at, Math.min(length, wqe.length() - at))));
        }
        at += BitUtil.align(length, UNIT);
    }
}
