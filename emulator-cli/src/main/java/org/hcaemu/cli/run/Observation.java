package org.hcaemu.cli.run;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.hcaemu.bus.Memory;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.io.OutputFile;
import org.hcaemu.cli.report.HtmlReport;
import org.hcaemu.cli.report.Page;
import org.hcaemu.fabric.Link;
import org.hcaemu.fabric.PcapWriter;
import org.hcaemu.io.PendingFile;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.MisuseChecker;
import org.hcaemu.trace.misuse.Rule;
import org.jspecify.annotations.Nullable;

/** What listens to a run or a server on behalf of the {@link ObservationOptions}. */
public final class Observation {
    /** A mistake, and how often it was made. */
    record CountedFinding(Finding finding, long count) {
        String times() {
            return count == 1 ? "" : " (" + count + " times)";
        }
    }

    private static final Duration PIPE_PATIENCE = Duration.ofSeconds(2);
    private static final Duration FILE_PATIENCE = Duration.ofMinutes(1);

    private final ObservationOptions options;
    private final Trace trace;
    private final @Nullable MisuseChecker checker;
    private final @Nullable HtmlReport page;
    private final Set<Finding> excused = new HashSet<>();
    private @Nullable PcapWriter capture;
    private final CountDownLatch completed = new CountDownLatch(1);

    Observation(ObservationOptions options, Trace trace, String title) {
        this.options = options;
        this.trace = trace;
        Set<Rule> allowed = options.allowed();
        if (options.html != null) {
            OutputFile.check(options.html, Page.KIND);
        }
        if (options.pcap != null) {
            try {
                capture = PcapWriter.capture(trace, options.pcap);
            } catch (IOException e) {
                throw BadInput.of("cannot write " + options.pcap, e);
            }
        }
        page = options.html == null ? null : new HtmlReport(title);
        if (page != null) {
            trace.subscribe(EnumSet.allOf(Topic.class), page);
        }
        checker = options.noCheck ? null : new MisuseChecker(trace);
        allow(allowed);
    }

    /**
     * Watches an adapter, from before its bring-up.
     *
     * @param concurrent whether its driver runs beside it, as a guest's does, and does not take turns with it
     */
    public void watch(String source, Memory memory, boolean concurrent) {
        if (page != null) {
            page.watch(source, memory);
        }
        if (checker != null && concurrent) {
            checker.watchConcurrent(source, memory);
        } else if (checker != null) {
            checker.watch(source, memory);
        }
    }

    /** Watches a link for faults that never strike. */
    public void watch(Link link) {
        if (checker != null) {
            checker.watchFaults(link.name(), link::idleFaults);
        }
    }

    /** Takes a mistake that only the adapters' server can see. */
    public void report(Finding finding) {
        if (checker != null) {
            checker.report(finding);
        }
    }

    /** As {@link MisuseChecker#reviseWith}. */
    public void reviseWith(MisuseChecker.Reviser reviser) {
        if (checker != null) {
            checker.reviseWith(reviser);
        }
    }

    /** Makes these rules find nothing. */
    public void allow(Set<Rule> rules) {
        if (checker != null) {
            rules.forEach(checker::allow);
        }
    }

    /** Prints each finding on one line, as it is made. */
    public void printFindings(PrintWriter err) {
        trace.subscribe(EnumSet.of(Topic.MISUSE), (time, source, event) -> {
            if (event instanceof Finding finding) {
                err.println(source + ": " + finding.details());
            }
        });
    }

    /** Prints how often each mistake was made that was made more than once. */
    public void printRepeats(PrintWriter err) {
        for (CountedFinding counted : findings()) {
            Finding finding = counted.finding();
            if (counted.count() > 1) {
                err.println(finding.host() + ": " + finding.rule().id() + ": " + finding.object() + counted.times());
            }
        }
    }

    void excuse(Finding finding) {
        excused.add(finding);
    }

    /** Those that were not made on purpose. */
    List<CountedFinding> findings() {
        List<CountedFinding> findings = new ArrayList<>();
        if (checker != null) {
            for (Finding finding : checker.findings()) {
                if (!excused.contains(finding)) {
                    findings.add(new CountedFinding(finding, checker.count(finding)));
                }
            }
        }
        return findings;
    }

    /** Reports what is still pending, completes the files, and returns the exit status that the findings call for. */
    public int finish() {
        int status = verdict();
        completeFiles();
        return status;
    }

    /** As {@link #finish}, but the files are left to {@link #completeFiles}. */
    int verdict() {
        if (checker != null) {
            checker.reportPending();
        }
        return options.strict && !findings().isEmpty() ? ExitStatus.FOUND : ExitStatus.SUCCESS;
    }

    /**
     * Tells at once of a capture that fails, and has the files completed if a signal ends the process.
     *
     * @param grace how long after the signal {@link #finish} may still be called
     */
    public void guardFiles(PrintWriter err, Duration grace) {
        if (capture != null) {
            capture.onFailure(e -> err.println("hcaemu: "
                    + BadInput.of("giving up the capture " + options.pcap, e).getMessage()));
        }
        if (!options.outputs().isEmpty()) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> completeAfterSignal(err, grace)));
        }
    }

    private void completeAfterSignal(PrintWriter err, Duration grace) {
        Thread writer = new Thread(() -> {
            try {
                completeFiles();
            } catch (BadInput failure) {
                err.println("hcaemu: " + failure.getMessage());
            }
        });
        try {
            if (!completed.await(grace.toMillis(), TimeUnit.MILLISECONDS)) {
                writer.start();
                boolean piped = options.html != null && PendingFile.isStream(options.html);
                writer.join((piped ? PIPE_PATIENCE : FILE_PATIENCE).toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Any thread may call this, and more than once. The capture comes first, as the page may wait for a reader. */
    synchronized void completeFiles() {
        if (completed.getCount() > 0) {
            try {
                CloseHelper.closeAll(this::completeCapture, this::writePage);
            } finally {
                completed.countDown();
            }
        }
    }

    private void completeCapture() {
        try {
            if (capture != null) {
                capture.close();
            }
        } catch (IOException e) {
            throw BadInput.of("cannot write " + options.pcap, e);
        }
    }

    private void writePage() {
        if (page != null) {
            page.write(Objects.requireNonNull(options.html));
        }
    }
}
