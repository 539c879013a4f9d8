package org.hcaemu.cli.scenario;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Steppable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;

/** The testbed as steps use it. After each step the adapters work until they are idle; only waiting moves the clock. */
public final class Stage {
    /** How much virtual time a step waits for, unless it is told. */
    public static final long DEFAULT_TIMEOUT = 10_000_000_000L;

    private static final int BEATS_PER_HEARTBEAT = 64;

    LinkLayer link = LinkLayer.ETHERNET;

    private final String file;
    private @Nullable Testbed testbed;
    private @Nullable RunObserver observer;
    private @Nullable Path folder;
    private long stepsStarted;
    private int beats;
    private int pausesHeld;

    /** @param file what messages call the scenario's own file */
    Stage(String file) {
        this.file = file;
    }

    public LinkLayer link() {
        return link;
    }

    void open(Testbed newTestbed, RunObserver newObserver) {
        testbed = newTestbed;
        observer = newObserver;
    }

    /** Removes the temporary files. */
    void close() {
        if (folder == null) {
            return;
        }
        try (Stream<Path> files = Files.list(folder)) {
            for (Path temporary : files.toList()) {
                Files.delete(temporary);
            }
            Files.delete(folder);
        } catch (IOException e) {
            throw BadInput.of("cannot remove " + folder, e);
        }
    }

    /** A path that is this run's alone, and goes with it. */
    public Path temporaryFile(String name) {
        try {
            folder = folder == null ? Files.createTempDirectory("hcaemu-") : folder;
        } catch (IOException e) {
            throw new StepFailure("cannot make a temporary folder: " + e.getMessage());
        }
        return folder.resolve(name);
    }

    public Testbed testbed() {
        return Objects.requireNonNull(testbed);
    }

    public RunObserver observer() {
        return Objects.requireNonNull(observer);
    }

    long stepsStarted() {
        return stepsStarted;
    }

    /** Whether anybody listens to the scenario's own events. */
    public boolean isWatched() {
        return testbed().trace().wants(Topic.SERVICE);
    }

    /** Tells of something that belongs to no host. */
    public void report(Event event) {
        testbed().trace().emit(event);
    }

    void perform(Step step) {
        stepsStarted++;
        if (isWatched() && step.isEchoed()) {
            YamlNode.Place place = step.node().place();
            report(new ScenarioEvent.StepStarted(
                    place.line(), step.echo(), place.file().equals(file) ? "" : place.file()));
        }
        step.run(this);
    }

    /** Does all the work that is due now, unless steps are being run {@link #withoutPause}. */
    public void settle() {
        if (pausesHeld == 0) {
            testbed().runUntilIdle();
        }
        beat();
    }

    /** Runs steps as one, so that the adapters see only what the last of them has left. */
    public void withoutPause(Runnable steps) {
        pausesHeld++;
        try {
            steps.run();
        } finally {
            pausesHeld--;
        }
    }

    /** Lets this much virtual time pass. */
    public void pass(long nanos) {
        long deadline = deadline(nanos);
        while (testbed().advance(deadline)) {
            beat();
        }
    }

    /** Lets the world run until a condition holds. Returns false if time is up first, or all has come to rest. */
    public boolean await(BooleanSupplier condition, long timeout) {
        long deadline = deadline(timeout);
        for (boolean more = true; !condition.getAsBoolean(); beat()) {
            if (!more) {
                return false;
            }
            more = testbed().advance(testbed().nanoTime())
                    || (hasTimers() && testbed().advance(deadline));
        }
        return true;
    }

    /** Lets the world run until there is something to take, and fails the step if nothing comes. */
    public <T> T await(Supplier<@Nullable T> source, String awaited, long timeout, Supplier<String> reasonForStall) {
        List<T> taken = new ArrayList<>();
        BooleanSupplier take = () -> {
            T item = source.get();
            return item != null && taken.add(item);
        };
        if (!await(take, timeout)) {
            throw waitedInVain(awaited, timeout, reasonForStall.get());
        }
        return taken.get(0);
    }

    private long deadline(long timeout) {
        long deadline = testbed().nanoTime() + timeout;
        if (deadline > Quantities.MAX_DURATION) {
            throw new StepFailure("a run lasts at most "
                    + Duration.ofNanos(Quantities.MAX_DURATION).toDays() + " virtual days");
        }
        return deadline;
    }

    private boolean hasTimers() {
        if (testbed().fabric().nextDeadline() != Steppable.NEVER) {
            return true;
        }
        for (Host host : testbed().hosts()) {
            if (host.adapter().nextDeadline() != Steppable.NEVER) {
                return true;
            }
        }
        return false;
    }

    private void beat() {
        if (++beats % BEATS_PER_HEARTBEAT == 0) {
            observer().onProgress();
        }
    }

    /** The failure of a wait, which says whether more time could have helped. */
    public StepFailure waitedInVain(String awaited, long timeout) {
        return new StepFailure(inVain(awaited, timeout));
    }

    /** The same, with what the queues tell of the reason. */
    public StepFailure waitedInVain(String awaited, long timeout, String reason) {
        return new StepFailure(
                inVain(awaited, timeout) + ". " + Character.toUpperCase(reason.charAt(0)) + reason.substring(1));
    }

    private String inVain(String awaited, long timeout) {
        return hasTimers()
                ? awaited + " did not come within " + Timeline.time(timeout)
                        + ", though timers still run; 'timeout' allows more"
                : awaited + " can never come: every adapter is idle, and nothing is on its way";
    }
}
