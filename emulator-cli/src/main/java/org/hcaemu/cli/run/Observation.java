package org.hcaemu.cli.run;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.hcaemu.bus.Memory;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.io.OutputFile;
import org.hcaemu.cli.report.HtmlReport;
import org.hcaemu.fabric.Link;
import org.hcaemu.fabric.PcapWriter;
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

    private final ObservationOptions options;
    private final Trace trace;
    private final @Nullable MisuseChecker checker;
    private final @Nullable HtmlReport page;
    private final Set<Finding> excused = new HashSet<>();
    private @Nullable PcapWriter capture;
    private boolean completed;

    Observation(ObservationOptions options, Trace trace, String title) {
        this.options = options;
        this.trace = trace;
        Set<Rule> allowed = options.allowed();
        for (Path file : options.outputs()) {
            OutputFile.check(file);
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

    /** Any thread may call this, and more than once. */
    synchronized void completeFiles() {
        if (completed) {
            return;
        }
        completed = true;
        try (PcapWriter closed = capture) {
            if (page != null) {
                page.write(Objects.requireNonNull(options.html));
            }
        } catch (IOException e) {
            throw BadInput.of("cannot write " + options.pcap, e);
        }
    }
}
