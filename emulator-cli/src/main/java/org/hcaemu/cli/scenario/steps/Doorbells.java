package org.hcaemu.cli.scenario.steps;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.wqe.BlueflameBuffer;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.SendDoorbell;

/** Steps that take a post apart: WQEs that are written by hand, and doorbells on their own. */
public final class Doorbells implements Family {
    private static final int MAX_WQE = 63 * SqProducer.SEGMENT;

    @Override
    public List<String> signatures() {
        return List.of("post_wqe: qp segments id announce", "ring_doorbell: qp record entry length as offset fields");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Declared<QpEnd> end = scope.find(QueuePairs.QP, keys.get("qp"));
        return keys.name().equals("post_wqe") ? wqe(end, keys, scope) : doorbell(end, keys, scope);
    }

    /** What the key {@code announce} asks to be done once a WQE is in the ring. */
    static Consumer<QpEnd> announcement(Keys keys) {
        String announce = keys.choice("announce", "doorbell", "record", "none");
        return end -> {
            if (!announce.equals("none")) {
                end.queues().sendRing().storeRecord();
            }
            if (announce.equals("doorbell")) {
                end.queues().sendRing().ringDoorbell(end.doorbell);
            }
        };
    }

    private static Runnable wqe(Declared<QpEnd> declared, Keys keys, Scope scope) {
        List<WqeSegment> segments = new ArrayList<>();
        List<String> mistakes = new ArrayList<>();
        int size = 0;
        for (YamlNode item : keys.get("segments").items()) {
            for (YamlNode.Entry entry : item.isScalar()
                    ? List.of(new YamlNode.Entry(item, YamlNode.empty(item.place())))
                    : item.entries()) {
                try {
                    WqeSegment segment = WqeSegment.of(entry.key(), entry.value(), scope);
                    segments.add(segment);
                    size += segment.room();
                } catch (BadInput mistake) {
                    mistakes.addAll(mistake.messages());
                    size += SqProducer.SEGMENT;
                }
            }
            if (size > MAX_WQE) {
                mistakes.addAll(
                        item.error("a WQE has at most " + MAX_WQE + " bytes").messages());
                break;
            }
        }
        if (!mistakes.isEmpty()) {
            throw new BadInput(mistakes);
        }
        if (size == 0) {
            throw keys.get("segments").error("a WQE has at least its control_segment");
        }
        int length = size;
        LongSupplier id = scope.value(keys, "id", 0, -1);
        Consumer<QpEnd> announcement = announcement(keys);
        return () -> {
            QpEnd end = declared.get();
            SqProducer ring = end.queues().sendRing();
            UnsafeBuffer wqe = new UnsafeBuffer(new byte[length]);
            new ControlSegment()
                    .wrap(wqe, 0)
                    .wqeIndex(ring.head())
                    .qpn(end.queues().number())
                    .ds(length / SqProducer.SEGMENT);
            int offset = 0;
            for (WqeSegment segment : segments) {
                segment.writer().accept(wqe, offset);
                offset += segment.room();
            }
            ring.write(wqe, 0, length, id.getAsLong());
            announcement.accept(end);
        };
    }

    private static Runnable doorbell(Declared<QpEnd> declared, Keys keys, Scope scope) {
        boolean record = keys.flag("record", true);
        Consumer<QpEnd> uarWrite;
        if (keys.has("entry")) {
            uarWrite = copy(keys, scope);
        } else {
            keys.refuse("needs an 'entry' to copy", "length", "as", "offset", "fields");
            uarWrite = end -> end.queues().sendRing().ringDoorbell(end.doorbell);
        }
        return () -> {
            if (record) {
                declared.get().queues().sendRing().storeRecord();
            }
            uarWrite.accept(declared.get());
        };
    }

    /** Writes the start of a ring entry to the UAR, with some fields changed in the copy alone. */
    private static Consumer<QpEnd> copy(Keys keys, Scope scope) {
        LongSupplier entry = scope.value(keys, "entry", 0, 0xffff_ffffL);
        int length = keys.integer("length", SendDoorbell.SIZE, SendDoorbell.SIZE, BlueflameBuffer.SIZE);
        int offset = keys.integer("offset", 0, 0, length);
        Structure layout = keys.has("as") ? FieldValues.layout(keys.get("as")) : ControlSegment.layout();
        FieldValues fields = scope.fields(keys, "fields", layout);
        if (offset + fields.extent() > length) {
            throw keys.get("fields").error("these fields lie past the " + length + " bytes that are written");
        }
        return end -> {
            SqProducer ring = end.queues().sendRing();
            UnsafeBuffer copy = new UnsafeBuffer(new byte[length]);
            ring.ring().read((int) entry.getAsLong(), copy, 0, length);
            fields.writeTo(copy, offset);
            ring.ringDoorbell(copy);
        };
    }
}
