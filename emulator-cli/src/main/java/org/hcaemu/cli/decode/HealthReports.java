package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hcaemu.cli.report.FieldValue;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.command.HealthBuffer;
import org.hcaemu.prm.command.HealthSyndrome;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads the firmware's health buffer from the lines in which Linux prints it, one field to a line. */
final class HealthReports {
    private static final Pattern FIELD =
            Pattern.compile("\\b(assert_var\\[[0-5]]|assert_exit_ptr|assert_callra|fw_ver|time|hw_id|rfr|severity"
                    + "|irisc_index|synd|ext_syn[dc])[ >:=]+(?:0x(\\p{XDigit}{1,8})|(\\d{1,10}))(?![\\w.])");
    private static final Pattern FUNCTION = Pattern.compile("\\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d");
    private static final List<String> REQUIRED =
            List.of("assert_exit_ptr", "assert_callra", "hw_id", "irisc_index", "synd", "ext_synd");

    /** The lines of one report follow each other closely. */
    private static final int REACH = 50;

    private static final int MOST_SOURCES = 1 << 14;
    private static final String FIRST_FIELD = "assert_var[0]";

    /** Who printed a line. The hosts of a cluster have their adapters at the same PCI address. */
    private record Source(String speaker, String function) {
        static final Source UNKNOWN = new Source("", "");

        static Source of(String prefix) {
            Matcher address = FUNCTION.matcher(prefix);
            return address.find()
                    ? new Source(RowPrefix.wordsOf(prefix.substring(0, address.start())), address.group())
                    : new Source(RowPrefix.wordsOf(prefix), "");
        }
    }

    private final Backlog backlog;
    private final Map<Source, Report> bySource = new HashMap<>();
    private final Map<String, Report> byFunction = new HashMap<>();
    private @Nullable Report last;
    private String broken = "";

    /** Whether this log pads its numbers with zeros, so that a short one was cut. */
    private boolean padded;

    HealthReports(Backlog backlog) {
        this.backlog = backlog;
    }

    /** Returns whether the line belongs to a report. */
    boolean read(String line, long number) {
        if (last != null && number - last.lastLine > REACH) {
            closeAll();
        }
        boolean mayStart = line.contains("assert_") || line.contains("irisc_index");
        if (last == null && broken.isEmpty() && !mayStart) {
            return false;
        }
        String text = broken + " " + line;
        Matcher field = FIELD.matcher(text);
        int lineStart = text.length() - line.length();
        int end = 0;
        while (field.find()) {
            Source source = Source.of(text.substring(Math.min(Math.max(end, lineStart), field.start()), field.start()));
            if (source.equals(Source.UNKNOWN)) { // its prefix may have stayed on the line before
                source = Source.of(text.substring(end, field.start()));
            }
            if (take(field, source, number)) {
                end = field.end();
            }
        }
        // A mail program may have put a value on the line after its name.
        broken = last == null && !mayStart ? "" : text.substring(Math.max(end, lineStart));
        return end > 0;
    }

    private boolean take(MatchResult field, Source source, long number) {
        String name = field.group(1).replace("ext_sync", "ext_synd");
        boolean hex = field.group(2) != null;
        String digits = field.group(hex ? 2 : 3);
        padded |= hex && digits.length() > 1 && digits.startsWith("0");
        boolean cut = padded && digits.length() < paddedDigits(name);
        return !cut && add(source, name, Long.parseLong(digits, hex ? 16 : 10), number);
    }

    private void closeAll() {
        bySource.values().forEach(report -> report.open = false);
        bySource.clear();
        byFunction.clear();
        last = null;
    }

    private static int paddedDigits(String name) {
        return name.startsWith("assert_") || name.equals("hw_id") || name.equals("fw_ver")
                ? HexRow.DWORD
                : name.equals("ext_synd") ? HexRow.DWORD / 2 : 1;
    }

    /** The report that a field goes on with. A prefix may change from line to line, or be wrapped away. */
    private @Nullable Report reportOf(Source source) {
        Report report = source.equals(Source.UNKNOWN) ? null : bySource.get(source);
        if (report == null && !source.function().isEmpty()) {
            report = byFunction.get(source.function());
        }
        boolean either = last != null && (source.function().isEmpty() || last.function.isEmpty());
        return report == null && either ? last : report;
    }

    private boolean add(Source source, String name, long value, long number) {
        Report report = name.equals(FIRST_FIELD) ? null : reportOf(source);
        boolean starts = name.startsWith("assert_") || name.equals("irisc_index");
        if (report == null || !report.open || (report.values.containsKey(name) && starts)) {
            if (!starts) {
                return false;
            }
            report = new Report(number, source.function());
            if (bySource.size() >= MOST_SOURCES) {
                closeAll();
            }
            Report old = bySource.put(source, report);
            if (old != null) {
                old.open = false;
            }
            byFunction.put(source.function(), report);
            backlog.add(report);
        }
        report.values.putIfAbsent(name, value);
        report.lastLine = number;
        last = report;
        return true;
    }

    private static final class Report implements Backlog.Entry {
        final Map<String, Long> values = new HashMap<>();
        final long line;
        final String function;
        long lastLine;
        boolean open = true;

        Report(long line, String function) {
            this.function = function;
            this.line = line;
            lastLine = line;
        }

        @Override
        public boolean isOpen() {
            return open;
        }

        @Override
        public long lastLine() {
            return lastLine;
        }

        @Override
        public void finish(Findings findings) throws IOException {
            open = false;
            List<FieldValue> given = new ArrayList<>();
            StringJoiner missing = new StringJoiner(", ");
            int missingBits = 0;
            for (Field field : FieldValue.leaves(HealthBuffer.layout(), HealthBuffer.SIZE)) {
                Long value = values.get(field.name());
                if (value != null) {
                    given.add(new FieldValue(field, value, null));
                } else if (REQUIRED.contains(field.name())) {
                    missing.add(field.name());
                    missingBits += field.bitWidth();
                }
            }
            if (values.containsKey("synd")) {
                findings.decoded(line, explain().show("", HealthBuffer.layout(), given));
            }
            if (missingBits > 0 && values.size() > 1) {
                findings.problem(
                        line,
                        "the health report is cut off: " + missingBits / Byte.SIZE + " bytes are missing (" + missing
                                + ")");
            }
        }

        private Decoded explain() {
            Decoded decoded = new Decoded("health", Bytes.copyOf(new byte[0]));
            long syndrome = values.getOrDefault("synd", 0L);
            String label = syndrome == 0xff
                    ? "the function has gone from the bus"
                    : "the firmware's own failure, " + HealthSyndrome.nameOf(syndrome);
            decoded.fails(FailureKind.HEALTH, new Facts(), label, Failure.Role.CAUSE);
            if (syndrome == 0xff) {
                return decoded.advise("health all ones");
            }
            decoded.say("The firmware reports its own failure: syndrome " + Decoded.hex(syndrome) + ", "
                    + HealthSyndrome.nameOf(syndrome) + ". " + Decoded.meaning(HealthSyndrome.enumeration(), syndrome));
            return decoded.advise("health syndrome " + Decoded.hex(syndrome)).advise("health");
        }
    }
}
