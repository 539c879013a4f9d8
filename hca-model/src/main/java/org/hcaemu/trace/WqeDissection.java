package org.hcaemu.trace;

import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.RepeatBlock;
import org.hcaemu.prm.mkey.RepeatEntry;
import org.hcaemu.prm.mkey.SetPsvSegment;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.ListKey;
import org.hcaemu.prm.wqe.MaskedAtomic32Segment;
import org.hcaemu.prm.wqe.MaskedAtomicSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.MmoMetadataSegment;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.TagSegment;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;

/** Cuts a WQE into its segments, by the formats of {@link WqeFetched}. It stops where the bytes do. */
@Internal
public final class WqeDissection {

    private static final int UNIT = DataSegment.SIZE;

    private static final int REPEATED_KEY = 0x400;

    private final Bytes wqe;
    private final DirectBuffer buffer;
    private final List<Event.Part> parts = new ArrayList<>();
    private int at;
    private long dataBytes;

    private WqeDissection(Bytes wqe, int format) {
        this.wqe = wqe;
        buffer = wqe.buffer();
        if (isReceive(format)) {
            receive(format);
        } else if (take(ControlSegment.layout(), UNIT)) {
            send(new ControlSegment().wrap(buffer, 0), format);
        }
    }

    public static List<Event.Part> parts(Bytes wqe, int format) {
        return List.copyOf(new WqeDissection(wqe, format).parts);
    }

    static String summary(Bytes wqe, int format) {
        WqeDissection cut = new WqeDissection(wqe, format);
        if (isReceive(format)) {
            return "receive, room for " + cut.dataBytes + " bytes";
        }
        ControlSegment control = new ControlSegment().wrap(cut.buffer, 0);
        StringBuilder text = new StringBuilder(WqeOpcode.nameOf(control.opcode()));
        if (cut.dataBytes > 0) {
            text.append(' ').append(cut.dataBytes).append(" bytes");
        }
        if (cut.parts.stream().anyMatch(part -> part.structure().equals(InlineSegment.layout()))) {
            text.append(" inline");
        }
        text.append(control.ce() >= CompletionMode.ALWAYS ? ", signalled" : "");
        text.append(control.se() ? ", solicited" : "");
        return text.append(control.fm() >= FenceMode.FENCE ? ", fenced" : "").toString();
    }

    private static boolean isReceive(int format) {
        return format == WqeFetched.CYCLIC || format == WqeFetched.LINKED;
    }

    private void receive(int format) {
        if (format == WqeFetched.LINKED) {
            take(NextSegment.layout(), UNIT);
        }
        DataSegment data = new DataSegment();
        while (at + UNIT <= wqe.length() && data.wrap(buffer, at).lkey() != ListKey.TERMINATOR) {
            dataBytes += data.byteCount();
            take(DataSegment.layout(), UNIT);
        }
    }

    private void send(ControlSegment control, int format) {
        if (control.opcode() == WqeOpcode.NOP) {
            return;
        }
        if (control.opcode() == WqeOpcode.UMR) {
            umr();
            return;
        }
        if (control.opcode() == WqeOpcode.MMO) {
            take(MmoMetadataSegment.layout(), UNIT);
            dataBytes = take(DataSegment.layout(), UNIT)
                    ? new DataSegment().wrap(buffer, at - UNIT).byteCount()
                    : 0;
            take(DataSegment.layout(), UNIT);
            return;
        }

        if (control.opcode() == WqeOpcode.SET_PSV) {
            take(SetPsvSegment.layout(), UNIT);
            return;
        }
        if (control.opcode() != WqeOpcode.TAG_MATCHING) {
            transport(format);
        }
        switch (control.opcode()) {
            case WqeOpcode.TAG_MATCHING -> take(TagSegment.layout(), TagSegment.SIZE);
            case WqeOpcode.RDMA_WRITE, WqeOpcode.RDMA_WRITE_IMM, WqeOpcode.RDMA_READ ->
                take(RemoteAddressSegment.layout(), UNIT);
            case WqeOpcode.ATOMIC_CS, WqeOpcode.ATOMIC_FA, WqeOpcode.ATOMIC_MASKED_CS, WqeOpcode.ATOMIC_MASKED_FA -> {
                take(RemoteAddressSegment.layout(), UNIT);
                Structure operands = operands(control.opcode(), control.opmod());
                take(operands, operands.size());
            }
            default -> {}
        }
        DataSegment data = new DataSegment();
        while (at + UNIT <= wqe.length()) {
            if (data.wrap(buffer, at).inline()) {
                int length = new InlineSegment().wrap(buffer, at).byteCount();
                dataBytes += length;
                take(InlineSegment.layout(), InlineSegment.SIZE + length);
            } else {
                dataBytes += data.byteCount();
                take(DataSegment.layout(), UNIT);
            }
        }
    }

    private static Structure operands(int opcode, int opmod) {
        if (opcode >= WqeOpcode.ATOMIC_MASKED_CS && opmod == MaskedAtomicSize.BYTES_4) {
            return MaskedAtomic32Segment.layout();
        }
        return opcode == WqeOpcode.ATOMIC_MASKED_CS ? MaskedAtomicSegment.layout() : AtomicSegment.layout();
    }

    private void transport(int format) {
        if (format == ServiceType.UD || format == ServiceType.QP1 || format == ServiceType.DCI) {
            take(AddressVector.layout(), AddressVector.SIZE);
        } else if (format == ServiceType.XRC) {
            take(XrcSegment.layout(), UNIT);
        } else if (format == WqeFetched.ETHERNET && at + UNIT <= wqe.length()) {
            EthernetSegment ethernet = new EthernetSegment().wrap(buffer, at);
            int header = ethernet.insertVlan() ? 0 : ethernet.inlineHeaderSize();
            dataBytes += header;
            take(EthernetSegment.layout(), Math.max(UNIT, EthernetSegment.INLINE_HEADER_OFFSET + header));
        }
    }

    private void umr() {
        if (!take(UmrControlSegment.layout(), UmrControlSegment.SIZE)
                || !take(MkeyContext.layout(), MkeyContext.SIZE)) {
            return;
        }
        UmrControlSegment umr = new UmrControlSegment().wrap(buffer, UNIT);
        if (!umr.inline()) {
            take(DataSegment.layout(), UNIT);
        } else if (!umr.translationOffsetEn() && umr.bsfOctowords() != 0) {
            signature(at + umr.xltOctowords() * UNIT);
        }
    }

    /** The translations of a signature key are KLMs or a repeated block, and its format follows them. */
    private void signature(int formatAt) {
        boolean repeats =
                at + UNIT <= wqe.length() && new RepeatBlock().wrap(buffer, at).repeatedMkey() == REPEATED_KEY;
        if (repeats && at < formatAt) {
            take(RepeatBlock.layout(), UNIT);
        }
        while (at < Math.min(formatAt, wqe.length())) {
            take(repeats ? RepeatEntry.layout() : Klm.layout(), UNIT);
        }
        take(Bsf.layout(), Bsf.SIZE);
    }

    private boolean take(Structure structure, int length) {
        boolean whole = at + length <= wqe.length();
        if (whole) {
            parts.add(new Event.Part(structure, wqe.slice(at, length)));
        }
        at += BitUtil.align(length, UNIT);
        return whole;
    }
}
