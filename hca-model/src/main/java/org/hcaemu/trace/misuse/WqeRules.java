package org.hcaemu.trace.misuse;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;
import org.hcaemu.trace.BlueFlameWritten;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event.Part;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.trace.WqeDissection;
import org.hcaemu.trace.WqeFetched;
import org.hcaemu.trace.WqeRejected;
import org.jspecify.annotations.Nullable;

/** The rules about the bytes of one send ring's WQEs: their place, their size, and their BlueFlame copies. */
final class WqeRules {
    static final int WQEBB = 64;

    private static final int UNIT = DataSegment.SIZE;
    private static final int UNITS_PER_WQEBB = WQEBB / UNIT;

    private final WatchedQueue queue;
    private final Witness witness;
    private int format = WqeFetched.ETHERNET;

    /** The last WQE that was announced at the ring's start. */
    private @Nullable Bytes lapStart;

    WqeRules(WatchedQueue queue) {
        this.queue = queue;
        witness = queue.witness;
    }

    static int wqebbs(int ds) {
        return BitUtil.align(ds * UNIT, WQEBB) / WQEBB;
    }

    /** Takes the service type of the ring's QP. */
    void format(int serviceType) {
        format = serviceType;
    }

    /** The bytes before an RDMA or a data segment on this transport; -1 for Ethernet, whose header varies. */
    int headerSize() {
        return switch (format) {
            case WqeFetched.ETHERNET -> -1;
            case ServiceType.UD, ServiceType.QP1, ServiceType.DCI -> ControlSegment.SIZE + AddressVector.SIZE;
            case ServiceType.XRC -> ControlSegment.SIZE + XrcSegment.SIZE;
            default -> ControlSegment.SIZE;
        };
    }

    private boolean holds(int counter, DirectBuffer buffer, int offset) {
        return isInPlace(counter, Bytes.copyOf(buffer, offset, SendDoorbell.SIZE));
    }

    boolean isInPlace(int counter, Bytes wqe) {
        ControlSegment start = witness.control(wqe);
        return start.wqeIndex() == counter && start.qpn() == queue.number;
    }

    boolean isInRing(int counter) {
        return witness.read(queue.ring.address(counter, 0), SendDoorbell.SIZE) && holds(counter, witness.scratch, 0);
    }

    /** Whether the ring has the WQE with this counter, if only with its bytes swapped. */
    boolean isInRingSomehow(int counter) {
        if (!witness.read(queue.ring.address(counter, 0), SendDoorbell.SIZE)) {
            return false;
        }
        Bytes start = Bytes.copyOf(witness.scratch, 0, SendDoorbell.SIZE);
        return isInPlace(counter, start) || isInPlaceSwapped(counter, start);
    }

    private boolean isInPlaceSwapped(int counter, Bytes wqe) {
        return Swaps.ofDoorbell(wqe).stream().anyMatch(swapped -> isInPlace(counter, swapped));
    }

    /** The ring's first WQEBB as it is now, or null if that is not mapped. */
    @Nullable
    Bytes firstEntry() {
        return witness.read(queue.ring.address(0, 0), WQEBB) ? Bytes.copyOf(witness.scratch, 0, WQEBB) : null;
    }

    private static List<Part> control(Bytes wqe) {
        return List.of(new Part(ControlSegment.layout(), wqe.slice(0, ControlSegment.SIZE)));
    }

    /** The record covers a WQEBB in which no WQE with its counter starts. */
    void judgeMisplaced(int counter, Bytes wqe, boolean pastDoorbellWqe) {
        ControlSegment found = new ControlSegment().wrap(wqe.buffer(), 0);
        String has = "wqe_index " + found.wqeIndex() + " and queue number " + Witness.hex(found.qpn());
        boolean unwritten = found.qpn() == queue.number || wqe.buffer().getLong(0) == 0;
        if (isInPlaceSwapped(counter, wqe)) {
            queue.derail(
                    Rule.BYTE_ORDER, "WQE " + counter + " has " + has + ", which are right when swapped", control(wqe));
        } else if (pastDoorbellWqe && !unwritten) {
            String seen = "by its ds the doorbell's WQE ends before counter " + counter
                    + ", but the record covers more, and what follows is no control segment";
            queue.derail(Rule.WQE_WRAP_OR_SIZE, seen, control(wqe));
        } else {
            queue.derail(
                    Rule.DOORBELL_BEFORE_WQE,
                    "WQE " + counter + " is announced, but its place in the ring has " + has,
                    control(wqe));
        }
    }

    void judgeRejected(WqeRejected rejected) {
        String seen = "WQE " + rejected.counter() + ": " + rejected.cause();
        switch (rejected.reason()) {
            case MISPLACED -> judgeMisplaced(rejected.counter(), rejected.wqe(), false);
            case SIZE -> queue.derail(Rule.WQE_WRAP_OR_SIZE, seen, WqeDissection.parts(rejected.wqe(), format));
            case LENGTH -> judgeLengths(rejected, seen);
            default -> {
                // A stray opmod has been reported at the doorbell.
                if (!SegmentRules.hasStrayOpmod(witness.control(rejected.wqe()))) {
                    queue.report(
                            Rule.WQE_MALFORMED,
                            "WQE " + rejected.counter() + ": " + cause(rejected),
                            partsOf(rejected.wqe()));
                }
            }
        }
    }

    /** The message is too long. The cause may be a segment that was never filled in, or a swapped length. */
    private void judgeLengths(WqeRejected rejected, String seen) {
        List<Part> parts = partsOf(rejected.wqe());
        for (Part part : parts) {
            if (part.structure().equals(DataSegment.layout())) {
                int length = new DataSegment().wrap(part.bytes().buffer(), 0).byteCount();
                if (length == 0) {
                    String empty = "; ds counts a data segment whose byte_count is 0, which stands for 2 GiB";
                    queue.derail(Rule.WQE_WRAP_OR_SIZE, seen + empty, parts);
                    return;
                }
                if (isSwappedLength(length)) {
                    queue.report(Rule.BYTE_ORDER, seen + "; " + swappedLength(length), parts);
                    return;
                }
            }
        }
        queue.report(Rule.WQE_MALFORMED, seen, parts);
    }

    /** The device's reason, or the field of a UMR that it is about. */
    private String cause(WqeRejected rejected) {
        Bytes wqe = rejected.wqe();
        if (witness.control(wqe).opcode() != WqeOpcode.UMR
                || wqe.length() < ControlSegment.SIZE + UmrControlSegment.SIZE) {
            return rejected.cause();
        }
        UmrControlSegment umr = new UmrControlSegment().wrap(wqe.buffer(), ControlSegment.SIZE);
        if (umr.xltOctowords() % UNITS_PER_WQEBB != 0) {
            return "xlt_octowords is " + umr.xltOctowords() + " and must be a multiple of 4";
        }
        return umr.translationOffsetEn() && umr.xltOffset() % UNITS_PER_WQEBB != 0
                ? "xlt_offset is " + umr.xltOffset() + " and must be a multiple of 4"
                : rejected.cause();
    }

    /** A length of a few bytes fills the top byte of its field when it is written little-endian. */
    private static boolean isSwappedLength(int length) {
        int swapped = Integer.reverseBytes(length);
        return swapped > 0 && swapped <= Character.MAX_VALUE;
    }

    static String swappedLength(int length) {
        return "byte_count " + Witness.hex(length) + " is " + Integer.reverseBytes(length) + " swapped";
    }

    /** Half of all swapped lengths set the inline bit. The device then sends no bytes, and reports success. */
    void checkInlineBits(WqeAnnounced announced) {
        DirectBuffer wqe = witness.view(announced.wqe());
        boolean suspect = false;
        for (int at = UNIT; at < wqe.capacity(); at += UNIT) {
            suspect |= isInlineBySwap(wqe.getInt(at, ByteOrder.BIG_ENDIAN));
        }
        if (!suspect) {
            return;
        }
        List<Part> parts = partsOf(announced.wqe());
        for (Part part : parts) {
            int word = part.bytes().buffer().getInt(0, ByteOrder.BIG_ENDIAN);
            if (part.structure().equals(InlineSegment.layout()) && isInlineBySwap(word)) {
                String seen = "WQE " + announced.counter() + " has an inline segment of no bytes; ";
                queue.report(Rule.BYTE_ORDER, seen + swappedLength(word), parts);
                return;
            }
        }
    }

    /** The inline bit alone is an empty inline segment, which a driver may mean. */
    private static boolean isInlineBySwap(int word) {
        return word < 0 && word != Integer.MIN_VALUE && isSwappedLength(word);
    }

    /** The rest of a WQE that wraps has replaced the start of the WQE that this lap began with. */
    void checkWrap(WqeAnnounced announced) {
        int index = queue.ring.index(announced.counter());
        int room = (queue.ring.entries() - index) * WQEBB;
        Bytes wqe = announced.wqe();
        if (index == 0) {
            lapStart = wqe;
        } else if (wqe.length() > room
                && lapStart != null
                && lapStart.slice(0, ControlSegment.SIZE).equals(wqe.slice(room, ControlSegment.SIZE))
                && holds(Wrapping.to16(announced.counter() - index), wqe.buffer(), room)
                && writesAt(wqe, room)) {
            String seen = "WQE " + announced.counter() + " has " + wqe.length() + " bytes, of which " + room
                    + " fit before the ring's end, and the ring's start still holds the old WQE";
            queue.derail(Rule.WQE_WRAP_OR_SIZE, seen, control(wqe));
        }
    }

    /** Whether the WQE needs the eight bytes at an offset. It does not if they are a NOP's, or pad inline data. */
    private boolean writesAt(Bytes wqe, int offset) {
        int at = 0;
        for (Part part : WqeDissection.parts(wqe, format)) {
            int end = at + part.bytes().length();
            at = BitUtil.align(end, UNIT);
            if (at > offset) {
                return end >= offset + SendDoorbell.SIZE;
            }
        }
        return new ControlSegment().wrap(wqe.buffer(), 0).opcode() != WqeOpcode.NOP;
    }

    /** Linux tests write-combining with NOPs that differ from their copies in fm_ce_se alone. */
    void compareBlueFlame(Bytes inRing, BlueFlameWritten written) {
        if (inRing.equals(written.wqe())) {
            return;
        }
        byte[] ring = inRing.toArray();
        byte[] copy = written.wqe().toArray();
        ControlSegment original = new ControlSegment().wrap(new UnsafeBuffer(ring), 0);
        if (original.opcode() == WqeOpcode.NOP) {
            new ControlSegment().wrap(new UnsafeBuffer(copy), 0).fmCeSe(original.fmCeSe());
        }
        if (!Arrays.equals(ring, copy)) {
            String seen = "WQE " + written.counter() + " in the ring, and then its copy, "
                    + difference(inRing, written.wqe());
            queue.report(Rule.BLUEFLAME_MISMATCH, seen, bothForms(inRing, written.wqe()));
        }
    }

    /** The first dword in which two forms of a WQE differ. */
    static String difference(Bytes one, Bytes other) {
        int at = Arrays.mismatch(one.toArray(), other.toArray()) / Integer.BYTES * Integer.BYTES;
        return "have " + one.slice(at, Integer.BYTES) + " and " + other.slice(at, Integer.BYTES) + " at byte "
                + Witness.hex(at);
    }

    List<Part> partsOf(Bytes wqe) {
        return WqeDissection.parts(wqe, format);
    }

    List<Part> bothForms(Bytes one, Bytes other) {
        return Stream.concat(partsOf(one).stream(), partsOf(other).stream()).toList();
    }
}
