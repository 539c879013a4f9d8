package org.hcaemu.cli.decode;

import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.PageFaultSubtype;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** Any structure of the schema, which the user names. One that ends in an open list takes the whole dump. */
record LayoutShape(Structure structure) implements Shape {
    @Override
    public String name() {
        return structure.name();
    }

    @Override
    public Fit fit(Bytes start, @Nullable Announcement announcement) {
        return isCqe() ? new CqeShape().fit(start, null) : Fit.NONE;
    }

    private boolean isCqe() {
        return structure.equals(Cqe.layout()) || structure.equals(ErrorCqe.layout());
    }

    @Override
    public int needs(Bytes start, @Nullable Announcement announcement) {
        return structure.size();
    }

    @Override
    public int limit(Bytes start, @Nullable Announcement announcement) {
        boolean open = structure.flatFields().stream().anyMatch(field -> field.count() == Field.OPEN_ENDED);
        return open ? Shape.LARGEST : structure.size();
    }

    @Override
    public Decoded decode(Bytes bytes, @Nullable Announcement announcement) {
        Decoded decoded = new Decoded(structure.name(), bytes).show("", new Event.Part(structure, bytes));
        if (structure.equals(Eqe.layout())) {
            Eqe eqe = new Eqe().wrap(bytes.buffer(), 0);
            if (eqe.eventType() == EventType.PAGE_FAULT && eqe.eventSubType() <= PageFaultSubtype.RDMA) {
                return PageFaultEvent.explain(eqe, decoded);
            }
        }
        if (!isCqe()) {
            return decoded.say(structure.description());
        }
        Decoded cqe = new CqeShape().decode(bytes, announcement);
        Structure actual = cqe.tables.get(0).structure();
        // The user says that it is a CQE, so an error is explained however odd its other bytes are.
        if (actual.equals(Cqe.layout()) && fit(bytes, announcement) == Fit.NONE) {
            return decoded.say(structure.description());
        }
        decoded.story.addAll(cqe.story);
        decoded.causes.addAll(cqe.causes);
        decoded.checks.addAll(cqe.checks);
        // "cqe" is the name of one layout, and also of all kinds of CQE.
        boolean otherKind = structure.equals(Cqe.layout()) && !actual.equals(structure);
        return otherKind ? decoded.show("", new Event.Part(actual, bytes)) : decoded;
    }
}
