package org.hcaemu.cli.decode;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** Send WQEs, from their control segment on. */
final class WqeShape implements Shape {
    private static final int UNIT = ControlSegment.SIZE;
    private static final int BASIC_BLOCK = 4 * UNIT;

    static String nameOf(int opcode) {
        return WqeOpcode.enumeration().find(opcode) == null
                ? "WQE of unknown opcode " + Decoded.hex(opcode)
                : WqeOpcode.nameOf(opcode);
    }

    @Override
    public String name() {
        return "WQE";
    }

    @Override
    public Fit fit(Bytes start, @Nullable Announcement announcement) {
        if (start.length() < UNIT) {
            return Fit.NONE;
        }
        if (isSound(control(start))) {
            return Fit.LIKELY;
        }
        return isAnnounced(announcement) ? Fit.POSSIBLE : Fit.NONE;
    }

    /** Whether a driver could have written this: known values in the fields, and zeros between them. */
    private static boolean isSound(ControlSegment control) {
        ControlSegment again = new ControlSegment()
                .allocate()
                .wqeIndex(control.wqeIndex())
                .opcode(control.opcode())
                .qpn(control.qpn())
                .ds(control.ds())
                .signature(control.signature())
                .fm(control.fm())
                .ce(control.ce())
                .se(control.se())
                .imm(control.imm());
        boolean nop = control.opcode() == WqeOpcode.NOP;
        return WqeOpcode.enumeration().find(control.opcode()) != null
                && control.ds() > 0
                && control.qpn() != 0
                && (!nop || (control.ds() == 1 && control.imm() == 0))
                && Bytes.copyOf(control.buffer(), 0, UNIT).equals(Bytes.copyOf(again.buffer(), 0, UNIT));
    }

    @Override
    public int needs(Bytes start, @Nullable Announcement announcement) {
        long said =
                isAnnounced(announcement) ? Objects.requireNonNull(announcement).number("\\blen:") : -1;
        if (said >= UNIT) {
            return (int) Math.min(said, Shape.LARGEST);
        }
        return start.length() >= UNIT && isSound(control(start))
                ? control(start).ds() * UNIT
                : BASIC_BLOCK;
    }

    @Override
    public int limit(Bytes start, @Nullable Announcement announcement) {
        // Some programs print a WQE's whole basic blocks, and others only its segments.
        int length = needs(start, announcement);
        boolean followed = length + UNIT <= start.length() && isSound(control(start.slice(length, UNIT)));
        boolean exact = announcement != null && announcement.text().contains("dump wqe at");
        return followed || exact ? length : BitUtil.align(length, BASIC_BLOCK);
    }

    @Override
    public Decoded decode(Bytes bytes, @Nullable Announcement announcement) {
        ControlSegment control = control(bytes);
        Decoded decoded =
                new Decoded("wqe", bytes).show("", new Event.Part(ControlSegment.layout(), bytes.slice(0, UNIT)));
        long slot = announcement == null ? -1 : announcement.number("wqe index");
        long slots = announcement == null ? -1 : announcement.number("wq size");
        boolean misplaced = slot >= 0 && slots > 0 && control.wqeIndex() % slots != slot % slots;
        if (misplaced || WqeOpcode.enumeration().find(control.opcode()) == null || control.ds() == 0) {
            String where = misplaced ? ", but it lies in slot " + slot : "";
            return decoded.say("This is no valid WQE. Its first bytes read as opcode " + Decoded.hex(control.opcode())
                            + ", size " + control.ds() + " and counter " + control.wqeIndex() + where + ".")
                    .advise("wqe garbage");
        }
        boolean signalled = control.ce() >= CompletionMode.ALWAYS;
        decoded.say((signalled ? "A signalled " : "An unsignalled ") + nameOf(control.opcode()) + " with counter "
                + control.wqeIndex() + " on queue " + Decoded.hex(control.qpn()) + ", " + control.ds() * UNIT
                + " bytes long. " + Decoded.meaning(WqeOpcode.enumeration(), control.opcode()));
        if (control.ds() * UNIT > bytes.length()) {
            decoded.say("The driver printed only its first " + bytes.length() + " bytes.");
        }
        List<Event.Part> segments =
                WqeSegments.afterControl(bytes.slice(0, Math.min(bytes.length(), control.ds() * UNIT)));
        Map<Structure, Integer> seen = new HashMap<>();
        for (Event.Part segment : segments) {
            int index = seen.merge(segment.structure(), 1, Integer::sum) - 1;
            boolean several = segments.stream()
                            .filter(other -> other.structure().equals(segment.structure()))
                            .count()
                    > 1;
            decoded.show(segment.structure().name() + (several ? "[" + index + "]." : "."), segment);
            remarkOn(segment, decoded);
        }
        return decoded;
    }

    private static void remarkOn(Event.Part segment, Decoded decoded) {
        DirectBuffer buffer = segment.bytes().buffer();
        if (segment.structure().equals(EthernetSegment.layout())
                && new EthernetSegment().wrap(buffer, 0).inlineHeaderSize() == 0) {
            decoded.advise("wqe no inline header");
        } else if (segment.structure().equals(DataSegment.layout())
                && new DataSegment().wrap(buffer, 0).byteCount() == 0) {
            decoded.advise("wqe empty data segment");
        } else if (segment.structure().equals(UmrControlSegment.layout())
                && new UmrControlSegment().wrap(buffer, 0).xltOctowords() * UNIT % BASIC_BLOCK != 0) {
            decoded.advise("wqe unaligned translations");
        }
    }

    private static boolean isAnnounced(@Nullable Announcement announcement) {
        return announcement != null && announcement.kind() == Announcement.Kind.WQE;
    }

    private static ControlSegment control(Bytes bytes) {
        return new ControlSegment().wrap(bytes.buffer(), 0);
    }
}
