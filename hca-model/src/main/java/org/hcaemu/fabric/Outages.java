package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.hcaemu.trace.IdleFault;

/** The outages of one link that go by the clock. They may overlap. */
final class Outages {
    private final Timetable timetable;
    private final IntConsumer changeDowns;
    private final Set<Series> planned = new LinkedHashSet<>();
    private final List<IdleFault> clearedUnused = new ArrayList<>();

    Outages(Timetable timetable, IntConsumer changeDowns) {
        this.timetable = timetable;
        this.changeDowns = changeDowns;
    }

    /** Plans so many outages in a row, each with the time before it and its length. */
    void plan(String name, int times, LongSupplier up, LongSupplier down) {
        Series series = new Series(name, times, up, down);
        planned.add(series);
        series.next();
    }

    /** Ends those that are under way, and drops the rest. */
    void clear() {
        for (Series series : List.copyOf(planned)) {
            planned.remove(series);
            if (series.isDown) {
                changeDowns.accept(-1);
            } else if (!series.hasStruck) {
                clearedUnused.add(new IdleFault(series.name, "it was cleared before it began"));
            }
        }
    }

    Stream<String> describe() {
        return planned.stream().map(Series::toString);
    }

    Stream<IdleFault> idle() {
        return Stream.concat(
                clearedUnused.stream(),
                planned.stream()
                        .filter(series -> !series.hasStruck)
                        .map(series ->
                                new IdleFault(series.name, "the run ended " + timeTo(series.start) + " before it")));
    }

    private String timeTo(long time) {
        return Math.max(0, time - timetable.now()) + " ns";
    }

    private final class Series {
        final String name;
        private final LongSupplier up;
        private final LongSupplier down;
        private int left;
        long start;
        private long end;
        boolean isDown;
        boolean hasStruck;

        Series(String name, int times, LongSupplier up, LongSupplier down) {
            this.name = name;
            this.up = up;
            this.down = down;
            left = times;
        }

        void next() {
            if (left-- == 0) {
                planned.remove(this);
                return;
            }
            long after = up.getAsLong();
            long length = down.getAsLong();
            start = timetable.now() + after;
            end = start + length;
            timetable.after(after, () -> turn(true));
            timetable.after(after + length, () -> turn(false));
        }

        private void turn(boolean goesDown) {
            if (planned.contains(this)) {
                isDown = goesDown;
                hasStruck = true;
                changeDowns.accept(goesDown ? 1 : -1);
                if (!goesDown) {
                    next();
                }
            }
        }

        @Override
        public String toString() {
            return name
                    + (isDown ? " that ends in " + timeTo(end) : " that begins in " + timeTo(start))
                    + (left > 0 ? ", and " + left + " more" : "");
        }
    }
}
