package org.hcaemu.cli.decode;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** Decides what a dump is. */
final class Recogniser {
    private static final int ENOUGH = 64;

    record Match(Shape shape, WordOrder order) {}

    private final List<Shape> shapes;
    private final @Nullable Shape chosen;
    private final boolean swapped;

    /**
     * @param chosen what the user says that all dumps are
     * @param swapped whether the user says that dwords are byte-swapped
     */
    Recogniser(@Nullable Shape chosen, boolean swapped) {
        this.chosen = chosen;
        this.swapped = swapped;
        shapes = chosen != null
                ? List.of(chosen)
                : List.of(new CqeShape(), new CommandShape(), new PciShape(), new FrameShape(false), new WqeShape());
    }

    /** The bytes within which every shape shows itself. */
    int enough() {
        return chosen instanceof LayoutShape layout
                ? Math.min(ENOUGH, layout.structure().size())
                : ENOUGH;
    }

    boolean isTold() {
        return chosen != null;
    }

    /**
     * The shape of the dump that starts with these bytes, or null.
     *
     * @param alone whether the rows stand by themselves, so that a possible fit is enough
     */
    @Nullable
    Match match(Bytes start, int width, @Nullable Announcement announcement, boolean alone) {
        List<WordOrder> orders = swapped ? List.of(WordOrder.SWAPPED_DWORDS) : WordOrder.candidates(width);
        Shape expected = chosen != null ? chosen : announced(announcement);
        List<Shape> first = expected == null ? List.of() : List.of(expected);
        List<Shape> all = new ArrayList<>(first);
        all.addAll(shapes);
        Match match = find(all, orders, start, announcement, Shape.Fit.CERTAIN);
        if (match == null) {
            match = find(all, orders, start, announcement, Shape.Fit.LIKELY);
        }
        if (match == null) {
            match = find(expected == null && alone ? shapes : first, orders, start, announcement, Shape.Fit.POSSIBLE);
        }
        return match == null && chosen != null ? new Match(chosen, orders.get(0)) : match;
    }

    static @Nullable Shape announced(@Nullable Announcement announcement) {
        if (announcement == null) {
            return null;
        }
        return switch (announcement.kind()) {
            case CQE -> new CqeShape();
            case WQE -> new WqeShape();
            case COMMAND_ENTRY, COMMAND_DATA -> new CommandShape();
        };
    }

    private static @Nullable Match find(
            List<Shape> shapes,
            List<WordOrder> orders,
            Bytes start,
            @Nullable Announcement announcement,
            Shape.Fit fit) {
        for (WordOrder order : orders) {
            Bytes restored = order.restore(start);
            for (Shape shape : shapes) {
                if (shape.fit(restored, announcement) == fit) {
                    return new Match(shape, order);
                }
            }
        }
        return null;
    }
}
