package org.hcaemu.trace.misuse;

import java.nio.ByteOrder;
import java.util.stream.IntStream;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.WqeAnnounced;

/** The rules about WQEs that the device runs without complaint, though they don't say what their driver meant. */
final class SegmentRules {
    private static final int UNIT = DataSegment.SIZE;
    private static final int SWAPPED_128 = Integer.reverseBytes(128);

    private final WatchedQueue queue;
    private final Witness witness;
    private final WqeRules wqes;
    private final KnownKeys keys;
    private final DataSegment data = new DataSegment();
    private final InlineSegment inline = new InlineSegment();

    /** The ring was blank, and has not been round, so whatever it holds was written for the WQE that lies there. */
    private boolean fresh;

    SegmentRules(WatchedQueue queue, WqeRules wqes, KnownKeys keys) {
        this.queue = queue;
        this.wqes = wqes;
        this.keys = keys;
        witness = queue.witness;
        fresh = witness.read(queue.ring.address(0, 0), WqeRules.WQEBB)
                && IntStream.range(0, WqeRules.WQEBB).allMatch(at -> witness.scratch.getByte(at) == 0);
    }

    void check(WqeAnnounced announced) {
        Bytes wqe = announced.wqe();
        ControlSegment control = witness.control(wqe);
        int opcode = control.opcode();
        fresh &= announced.counter() + WqeRules.wqebbs(control.ds()) <= queue.ring.entries();
        if (hasStrayOpmod(control)) {
            String seen = "WQE " + announced.counter() + ": opmod is " + control.opmod() + ", and must be 0 on "
                    + WqeOpcode.nameOf(opcode) + "; a WQE index that is not cut to 16 bits spills into it";
            queue.report(Rule.WQE_MALFORMED, seen, wqes.partsOf(wqe));
        }
        int at = wqes.headerSize();
        if (at < 0 || !carriesData(opcode)) {
            return;
        }
        if (isRdma(opcode)) {
            if (lacksRemoteAddress(announced, opcode, at)) {
                return;
            }
            at += RemoteAddressSegment.SIZE;
        }
        if (at == wqe.length()) {
            checkCutOff(announced);
        } else {
            checkData(announced, at);
        }
    }

    static boolean hasStrayOpmod(ControlSegment control) {
        return control.opmod() != 0 && !takesOpmod(control.opcode());
    }

    /** Those that the adapter does not run get a finding of their own. LSO's opmod once asked for several packets. */
    private static boolean takesOpmod(int opcode) {
        return !carriesData(opcode)
                && opcode != WqeOpcode.NOP
                && opcode != WqeOpcode.UMR
                && opcode != WqeOpcode.ATOMIC_CS
                && opcode != WqeOpcode.ATOMIC_FA
                && opcode != WqeOpcode.ENHANCED_MPSW;
    }

    private static boolean carriesData(int opcode) {
        return isRdma(opcode)
                || opcode == WqeOpcode.SEND
                || opcode == WqeOpcode.SEND_IMM
                || opcode == WqeOpcode.SEND_INVAL;
    }

    private static boolean isRdma(int opcode) {
        return opcode == WqeOpcode.RDMA_WRITE || opcode == WqeOpcode.RDMA_WRITE_IMM || opcode == WqeOpcode.RDMA_READ;
    }

    /** The device takes the first data segment for the address, and moves one segment less: often nothing at all. */
    private boolean lacksRemoteAddress(WqeAnnounced announced, int opcode, int at) {
        DirectBuffer wqe = witness.view(announced.wqe());
        if (at + UNIT > wqe.capacity()) {
            return false;
        }
        data.wrap(wqe, at);
        // A remote address may be any 64 bits, as NFS makes it. What follows its key is reserved, and so is zero.
        boolean isData = data.inline()
                ? byteCount() > 0 && data.byteCount() == byteCount() && at + inlineSize() == wqe.capacity()
                : (int) data.addr() != 0 && isOwnData();
        if (!isData) {
            return false;
        }
        String seen = "WQE " + announced.counter() + ": the " + WqeOpcode.nameOf(opcode)
                + " has no remote address segment; where that belongs lies "
                + (data.inline() ? "an inline" : "a data") + " segment of " + byteCount()
                + " bytes, which the device takes for the address";
        queue.derail(Rule.WQE_MALFORMED, seen, wqes.partsOf(announced.wqe()));
        return true;
    }

    /** Of the segment in {@link #data}, whose length field is shorter if it is inline. */
    private int byteCount() {
        return data.inline() ? inline.wrap(data.buffer(), data.offset()).byteCount() : data.byteCount();
    }

    private int inlineSize() {
        return BitUtil.align(InlineSegment.SIZE + byteCount(), UNIT);
    }

    private boolean isOwnData() {
        return data.byteCount() > 0 && keys.covers(data.lkey(), data.addr(), data.byteCount());
    }

    /** A message of no bytes is legal, but not with its data lying just past the end that ds gives it. */
    private void checkCutOff(WqeAnnounced announced) {
        int end = announced.wqe().length();
        int inBlock = end % WqeRules.WQEBB;
        if (!fresh
                || inBlock == 0
                || !witness.read(queue.ring.address(announced.counter() + end / WqeRules.WQEBB, inBlock), UNIT)) {
            return;
        }
        data.wrap(witness.scratch, 0);
        if (data.inline() ? byteCount() > 0 : isOwnData()) {
            String seen = "WQE " + announced.counter() + ": ds is " + end / UNIT + ", which leaves out the segment of "
                    + byteCount() + " bytes that follows, so the message is empty";
            queue.derail(Rule.WQE_WRAP_OR_SIZE, seen, wqes.partsOf(announced.wqe()));
        }
    }

    /**
     * Inline bytes must end within ds. A swapped length of 128 is an empty inline segment, which a driver may mean, but
     * not with a key and an address behind it.
     */
    private void checkData(WqeAnnounced announced, int start) {
        DirectBuffer wqe = witness.view(announced.wqe());
        for (int at = start; at + UNIT <= wqe.capacity(); at += data.inline() ? inlineSize() : UNIT) {
            if (!data.wrap(wqe, at).inline()) {
                continue;
            }
            int word = wqe.getInt(at, ByteOrder.BIG_ENDIAN);
            if (word == SWAPPED_128 && fresh && keys.covers(data.lkey(), data.addr(), 1)) {
                String seen = "WQE " + announced.counter() + " has an inline segment of no bytes; ";
                queue.report(Rule.BYTE_ORDER, seen + WqeRules.swappedLength(word), wqes.partsOf(announced.wqe()));
                return;
            }
            int length = byteCount();
            if (at + InlineSegment.SIZE + length > wqe.capacity()) {
                String seen = "WQE " + announced.counter() + ": ds is " + wqe.capacity() / UNIT + ", and its " + length
                        + " inline bytes need " + BitUtil.align(at + InlineSegment.SIZE + length, UNIT) / UNIT;
                queue.derail(Rule.WQE_WRAP_OR_SIZE, seen, wqes.partsOf(announced.wqe()));
                return;
            }
        }
    }
}
