package org.hcaemu.cli.decode;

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
                : List.of(
                        new CommandShape(),
                        new CqeShape(),
                        new PciShape(),
                        new FrameShape(false),
                        new InfinibandShape(),
                        new WqeShape());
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
        Match best = chosen == null ? null : new Match(chosen, orders.get(0));
        Shape.Fit bestFit = Shape.Fit.NONE;
        for (WordOrder order : orders) {
            Bytes restored = order.restore(start);
            for (Shape shape : shapes) {
                Shape.Fit fit = shape.fit(restored, announcement);
                boolean likelyEnough =
                        expected == null ? alone : expected.name().equals(shape.name());
                if (fit.compareTo(bestFit) > 0 && (fit != Shape.Fit.POSSIBLE || likelyEnough)) {
                    best = new Match(shape, order);
                    bestFit = fit;
                }
            }
        }
        return best;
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
}
