package org.hcaemu.kit.rig;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;

/** A send WQE, put together segment by segment. It is signalled until a rule says otherwise. */
public final class RawWqe {
    /** The bytes that {@code ds} counts in. */
    public static final int UNIT = 16;

    /** The bytes of a WQEBB. */
    public static final int BLOCK = 64;

    public final ControlSegment control = new ControlSegment().allocate();
    private Consumer<ControlSegment> spoil = segment -> {};
    private byte[] segments = {};

    public RawWqe(int opcode) {
        control.opcode(opcode).ce(CompletionMode.ALWAYS);
    }

    public static RawWqe nop() {
        return new RawWqe(WqeOpcode.NOP);
    }

    public static RawWqe send(Extent from) {
        return new RawWqe(WqeOpcode.SEND).data(from);
    }

    public static RawWqe write(Extent from, Extent to) {
        return new RawWqe(WqeOpcode.RDMA_WRITE).remote(to).data(from);
    }

    public static RawWqe read(Extent from, Extent to) {
        return new RawWqe(WqeOpcode.RDMA_READ).remote(from).data(to);
    }

    public static RawWqe fetchAdd(Extent at, long add, Extent result) {
        return new RawWqe(WqeOpcode.ATOMIC_FA)
                .remote(at)
                .add(new AtomicSegment().allocate().swapAdd(add))
                .data(result);
    }

    /** A UMR that changes the fields of a mask. A list is inline, and padded to whole WQEBBs. */
    public static RawWqe umr(int key, long mask, MkeyContext context, byte[] list, Consumer<UmrControlSegment> change) {
        byte[] padded = Arrays.copyOf(list, BitUtil.align(list.length, BLOCK));
        UmrControlSegment umr =
                new UmrControlSegment().allocate().inline(true).mkeyMask(mask).xltOctowords(padded.length / UNIT);
        change.accept(umr);
        return new RawWqe(WqeOpcode.UMR)
                .with(control -> control.umrMkey(key))
                .add(umr)
                .add(context)
                .add(padded);
    }

    public RawWqe with(Consumer<ControlSegment> change) {
        change.accept(control);
        return this;
    }

    public RawWqe signalled(boolean signalled) {
        control.ce(signalled ? CompletionMode.ALWAYS : CompletionMode.ON_ERROR);
        return this;
    }

    /** Changes the control segment after its index, QP number and size have been filled in. */
    public RawWqe spoilt(Consumer<ControlSegment> change) {
        spoil = change;
        return this;
    }

    public RawWqe add(Flyweight<?> segment) {
        return add(Flyweights.bytes(segment));
    }

    public RawWqe add(byte[] bytes) {
        segments = Flyweights.join(segments, Arrays.copyOf(bytes, BitUtil.align(bytes.length, UNIT)));
        return this;
    }

    public RawWqe remote(Extent extent) {
        return add(new RemoteAddressSegment().allocate().raddr(extent.address()).rkey(extent.key()));
    }

    /** An empty extent gets no segment, as a byte count of 0 stands for 2 GiB. */
    public RawWqe data(Extent extent) {
        return extent.length() == 0 ? this : add(extent.segment());
    }

    public RawWqe data(List<Extent> pieces) {
        pieces.forEach(this::data);
        return this;
    }

    public RawWqe inline(byte[] bytes) {
        byte[] header =
                Flyweights.bytes(new InlineSegment().allocate().inline(true).byteCount(bytes.length));
        return bytes.length == 0 ? this : add(Flyweights.join(header, bytes));
    }

    /** Its whole WQEBBs, for a place in a queue. */
    public byte[] bytes(int counter, int qpn) {
        int size = ControlSegment.SIZE + segments.length;
        spoil.accept(control.wqeIndex(counter).qpn(qpn).ds(size / UNIT));
        return Arrays.copyOf(Flyweights.join(Flyweights.bytes(control), segments), BitUtil.align(size, BLOCK));
    }
}
