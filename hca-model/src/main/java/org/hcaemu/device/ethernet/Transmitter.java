package org.hcaemu.device.ethernet;

import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.port.Vport;
import org.hcaemu.device.queue.Flaw;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.device.steering.Steering;
import org.hcaemu.prm.ethernet.VlanInsertion;
import org.hcaemu.prm.steering.FlowTableType;
import org.hcaemu.prm.steering.MatchParameters;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;

/** Runs the WQEs of all SQs: gathers each frame, applies the offloads, and sends it on its way. */
final class Transmitter {
    static final int LOG_LSO_BYTES = 18;

    private static final int SEGMENTS = ControlSegment.SIZE + EthernetSegment.SIZE;
    private static final int INLINE_HEADER = ControlSegment.SIZE + EthernetSegment.INLINE_HEADER_OFFSET;
    private static final int ADDRESS_BYTES = EthernetHeader.ETHERTYPE_OFFSET;
    private static final int SHORTEST_FRAME = 60;

    /** The WQE that is being run. */
    final SendWqe wqe;

    final Vport vport;

    private final Trace trace;
    private final Umr umr;
    private final Steering<ReceiveInterface> steering;
    private final Receiver receiver;
    private final EthernetSegment segment = new EthernetSegment();
    private final VlanInsertion insertion = new VlanInsertion();
    private final EthernetHeader header = new EthernetHeader();
    private final VlanTag tag = new VlanTag();
    private final UnsafeBuffer frame = new UnsafeBuffer(new byte[Port.MAX_MTU]);
    private final FrameHeaders headers = new FrameHeaders();
    private final MatchFields fields = new MatchFields();
    private int frames;

    Transmitter(
            Trace trace,
            KeyedMemory memory,
            Umr umr,
            Vport vport,
            Steering<ReceiveInterface> steering,
            Receiver receiver) {
        this.trace = trace;
        this.umr = umr;
        this.vport = vport;
        this.steering = steering;
        this.receiver = receiver;
        wqe = new SendWqe(memory);
        insertion.wrap(wqe.buffer, ControlSegment.SIZE);
    }

    static boolean sendsFrames(SendWqe wqe) {
        int opcode = wqe.control.opcode();
        return opcode == WqeOpcode.SEND || opcode == WqeOpcode.LSO || opcode == WqeOpcode.ENHANCED_MPSW;
    }

    /** Lists the inline header and the data segments as one message. False if they don't end with the WQE. */
    static boolean listFrames(SendWqe wqe, EthernetSegment segment) {
        int inline = inlineHeaderSize(segment.wrap(wqe.buffer, ControlSegment.SIZE));
        if (inline > 0) {
            wqe.data.addInline(INLINE_HEADER, inline);
        }
        return wqe.listData(Math.max(SEGMENTS, BitUtil.align(INLINE_HEADER + inline, SendWqe.UNIT)));
    }

    private static int inlineHeaderSize(EthernetSegment segment) {
        return segment.insertVlan() ? 0 : segment.inlineHeaderSize();
    }

    /** How many frames the prepared WQE sends. */
    int frames() {
        return frames;
    }

    /** Checks the WQE, and runs it if it is one that sends nothing. */
    @Nullable
    WqeError prepare(Sq sq) {
        frames = 0;
        int opcode = wqe.control.opcode();
        if (wqe.control.opmod() != 0) {
            return reject(sq, Flaw.OPERATION, "opmod " + wqe.control.opmod() + " is not supported");
        }
        if (opcode == WqeOpcode.NOP) {
            return null;
        }
        if (opcode == WqeOpcode.UMR) {
            return changeKey(sq);
        }
        if (!sendsFrames(wqe)) {
            return reject(sq, Flaw.OPERATION, "an SQ can't run opcode " + WqeOpcode.nameOf(opcode));
        }
        if (sq.domain() == Receiver.FROM_OUTSIDE) {
            return reject(sq, Flaw.OPERATION, "the SQ has no TIS");
        }
        if (!listFrames(wqe, segment)) {
            return reject(sq, Flaw.SIZE, "its inline header and segments do not end where ds says");
        }
        if (segment.l3CsInner() || segment.l4CsInner()) {
            return reject(sq, Flaw.OPERATION, "the checksums of a tunnelled packet are not supported");
        }
        if (opcode == WqeOpcode.LSO) {
            return prepareSegments(sq);
        }
        if (opcode == WqeOpcode.ENHANCED_MPSW && inlineHeaderSize(segment) != 0) {
            return reject(sq, Flaw.OPERATION, "a multi-packet WQE has no inline header");
        }
        frames = opcode == WqeOpcode.SEND ? 1 : wqe.data.count();
        return null;
    }

    private @Nullable WqeError changeKey(Sq sq) {
        if (!sq.context.regUmr()) {
            return reject(sq, Flaw.OPERATION, "a UMR needs reg_umr in the SQ's context");
        }
        Umr.Result result = umr.execute(wqe.buffer, wqe.size(), sq.keyUser(), true);
        if (result != Umr.Result.DONE) {
            sq.ring().reject(wqe, Flaw.OPERATION, result.cause());
        }
        return WqeError.ofUmr(result);
    }

    private @Nullable WqeError prepareSegments(Sq sq) {
        if (segment.mss() == 0 || inlineHeaderSize(segment) < EthernetHeader.SIZE) {
            return reject(sq, Flaw.OPERATION, "LSO needs an mss, and the headers inline");
        }
        long payload = wqe.data.length() - inlineHeaderSize(segment);
        if (payload > 1 << LOG_LSO_BYTES) {
            return reject(sq, Flaw.LENGTH, "LSO has " + payload + " bytes, more than 256 KiB");
        }
        frames = Math.max(1, (int) (payload + segment.mss() - 1) / segment.mss());
        return null;
    }

    private WqeError reject(Sq sq, Flaw flaw, String cause) {
        return sq.ring().reject(wqe, flaw, cause);
    }

    /** Sends one of the prepared WQE's frames. */
    @Nullable
    WqeError send(Sq sq, int index) {
        int inline = inlineHeaderSize(segment);
        if (wqe.control.opcode() == WqeOpcode.LSO) {
            long start = inline + (long) index * segment.mss();
            return send(sq, index, inline, start, Math.min(segment.mss(), wqe.data.length() - start));
        }
        if (wqe.control.opcode() == WqeOpcode.SEND) {
            return send(sq, index, inline, inline, wqe.data.length() - inline);
        }
        long start = 0;
        for (int i = 0; i < index; i++) {
            start += wqe.data.lengthOf(i);
        }
        return send(sq, index, 0, start, wqe.data.lengthOf(index));
    }

    /** Sends the inline header, followed by a part of the message. A frame past the MTU is lost without an error. */
    private @Nullable WqeError send(Sq sq, int index, int inline, long start, long bytes) {
        int at = segment.insertVlan() ? VlanTag.SIZE : 0;
        DmaTransfer transfer = wqe.transfer.begin(sq.keyUser(), Right.LOCAL_READ, start);
        if (!vport.carries(at + inline + bytes)) {
            return transfer.check() == DmaTransfer.End.DONE ? null : WqeError.ofGather(transfer.obstacle());
        }
        int length = at + inline + (int) bytes;
        frame.setMemory(0, SHORTEST_FRAME, (byte) 0);
        frame.putBytes(at, wqe.buffer, INLINE_HEADER, inline);
        if (transfer.read(frame, at + inline, (int) bytes) != DmaTransfer.End.DONE) {
            return WqeError.ofGather(transfer.obstacle());
        }
        if (at != 0) {
            insertTag();
        }
        headers.parse(frame, 0, Math.max(length, EthernetHeader.SIZE));
        int needed = headers.headerLength(Math.max(sq.context.minWqeInlineMode(), vport.minInlineMode()));
        if (inline < needed && !(wqe.control.opcode() == WqeOpcode.ENHANCED_MPSW && wqe.data.hasInline())) {
            sq.ring()
                    .reject(
                            wqe,
                            Flaw.OPERATION,
                            "it has " + inline + " bytes of headers inline, and min_wqe_inline_mode asks for "
                                    + needed);
            return WqeError.NO_INLINE_HEADER;
        }
        offload(index);
        leave(sq, Math.max(length, SHORTEST_FRAME));
        return null;
    }

    private void insertTag() {
        for (int i = 0; i < ADDRESS_BYTES; i += Integer.BYTES) {
            frame.putInt(i, frame.getInt(i + VlanTag.SIZE));
        }
        header.wrap(frame, 0).ethertype(insertion.serviceTag() ? EtherType.SERVICE_VLAN : EtherType.VLAN);
        tag.wrap(frame, EthernetHeader.SIZE).tci(segment.vlanTci());
    }

    private void offload(int index) {
        if (wqe.control.opcode() == WqeOpcode.LSO) {
            Segmentation.rewrite(headers, index, segment.mss(), index == frames - 1);
        }
        if (segment.l3Cs()) {
            Checksums.fillIp(headers);
        }
        if (segment.l4Cs()) {
            Checksums.fillTransport(headers);
        }
    }

    private void leave(Sq sq, int length) {
        sq.pacer.charge(length + Port.FCS_BYTES);
        if (steering.hasRoot(FlowTableType.NIC_TX)) {
            MatchParameters match = fields.of(headers, sq.number());
            if (steering.steer(FlowTableType.NIC_TX, match, length + Port.FCS_BYTES, receiver)
                    == Steering.Verdict.DROPPED) {
                FrameDropped.emit(trace, FrameDropped.Reason.FLOW_ACTION, steering.lastTable());
                return;
            }
        }
        if (vport.transmit(frame, length)) {
            receiver.receive(frame, 0, length, sq.number(), sq.domain());
        }
    }
}
