package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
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

    private final Backlog backlog;
    private final Map<String, Report> byFunction = new HashMap<>();
    private @Nullable Report last;
    private String broken = "";

    HealthReports(Backlog backlog) {
        this.backlog = backlog;
    }

    /** Returns whether the line belongs to a report. */
    boolean read(String line, long number) {
        if (last != null && number - last.lastLine > REACH) {
            byFunction.values().forEach(report -> report.open = false);
            byFunction.clear();
            last = null;
        }
        if (last == null && broken.isEmpty() && !line.contains("assert_") && !line.contains("irisc_index")) {
            return false;
        }
        String text = broken + " " + line;
        Matcher field = FIELD.matcher(text);
        int end = 0;
        while (field.find()) {
            long value = field.group(2) != null ? Long.parseLong(field.group(2), 16) : Long.parseLong(field.group(3));
            if (add(
                    text.substring(end, field.start()),
                    field.group(1).replace("ext_sync", "ext_synd"),
                    value,
                    number)) {
                end = field.end();
            }
        }
        // A mail program may have put a value on the line after its name.
        broken = end == 0 && !broken.isEmpty() ? "" : text.substring(Math.max(end, text.length() - line.length()));
        return end > 0;
    }

    private boolean add(String before, String name, long value, long number) {
        Matcher address = FUNCTION.matcher(before);
        Report report = address.find() ? byFunction.get(address.group()) : last;
        boolean starts = name.startsWith("assert_") || name.equals("irisc_index");
        if (report == null || !report.open || (report.values.containsKey(name) && starts)) {
            if (!starts) {
                return false;
            }
            report = new Report(number);
            Report old = byFunction.put(address.reset().find() ? address.group() : "", report);
            if (old != null) {
                old.open = false;
            }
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
        long lastLine;
        boolean open = true;

        Report(long line) {
            this.line = line;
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
            if (syndrome == 0xff) {
                return decoded.advise("health all ones");
            }
            decoded.say("The firmware reports its own failure: syndrome " + Decoded.hex(syndrome) + ", "
                    + HealthSyndrome.nameOf(syndrome) + ". " + Decoded.meaning(HealthSyndrome.enumeration(), syndrome));
            return decoded.advise("health syndrome " + Decoded.hex(syndrome)).advise("health");
        }
    }
}
