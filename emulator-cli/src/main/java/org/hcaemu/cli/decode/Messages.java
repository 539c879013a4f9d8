package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hcaemu.cli.report.FieldValue;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads the failures that logs tell in words: commands that failed or timed out, and completions with errors. */
final class Messages {
    private static final int LONGEST = 1000;
    private static final int MOST_COMPLETIONS = 100;
    private static final String HEX = "(?:0x)?(\\p{XDigit}{1,8})";

    /** The patterns, which are compiled only for a log that has such words. */
    private static final class Forms {
        static final Pattern FAILED =
                Pattern.compile("\\(0x(\\p{XDigit}{1,4})\\) ?(?:op_mod\\(0x(\\p{XDigit}{1,4})\\) ?)?"
                        + "failed, ?status [a-z ()]{0,60}\\(0x(\\p{XDigit}{1,2})\\), ?syndrome ?(?:\\((?=\\w+\\)))?"
                        + HEX + "\\b");
        static final Pattern FAILED_START = Pattern.compile("op_mod\\(0x\\p{XDigit}{1,4}\\) ?failed");
        static final Pattern GAP = Pattern.compile(" {2,}");
        static final Pattern TIMEOUT = Pattern.compile("\\(0x(\\p{XDigit}{1,4})\\) (?:async, )?timeout\\. will cause");

        /** Linux, UCX and DPDK give the CQE's own syndromes. */
        static final Pattern SYNDROMES = Pattern.compile(
                "\\b(?:synd|syndrome)[ =]0x(\\p{XDigit}{1,2}),? vend(?:or syndrome|or)?[ =]0x(\\p{XDigit}{1,2})\\b"
                        + "|cqe error syndrome 0x(\\p{XDigit}{1,2})\\b");

        /** NCCL, perftest and most programs give the verbs' status. */
        static final Pattern STATUS =
                Pattern.compile("(?:status|with error)[ =:]+(?:[a-z_ ]+\\()?(0x\\p{XDigit}{1,2}|\\d{1,2})\\b.{0,80}?"
                        + "(?:vendor[ _](?:err|error|syndrome)|syndrom)[ =:]+(0x\\p{XDigit}{1,2}|\\d{1,3})\\b");
    }

    private record Syndromes(int syndrome, int vendor) {}

    private record Sighting(long firstLine, long count) {}

    private record Ready(long lastLine, Decoded decoded) implements Backlog.Entry {
        @Override
        public boolean isOpen() {
            return false;
        }

        @Override
        public void finish(Findings findings) throws IOException {
            findings.decoded(lastLine, decoded);
        }
    }

    /** A failed command whose line has stopped short, unless the next lines go on with it. */
    private final class Stump implements Backlog.Entry {
        private final long line;
        private boolean completed;

        Stump(long line) {
            this.line = line;
        }

        @Override
        public boolean isOpen() {
            return equals(stump) && !completed && !unfinished.isEmpty();
        }

        @Override
        public long lastLine() {
            return line;
        }

        @Override
        public void finish(Findings findings) {
            if (!completed) {
                findings.problem(line, "the failed command's line is cut off before the end of its syndrome");
            }
        }
    }

    private final Backlog backlog;
    private final Map<Syndromes, Sighting> completions = new LinkedHashMap<>();

    /** The start of a command's message that a mail program may have wrapped. */
    private String unfinished = "";

    private long unfinishedLine;
    private @Nullable Stump stump;

    Messages(Backlog backlog) {
        this.backlog = backlog;
    }

    void read(String line, long number) {
        boolean goesOn = !unfinished.isEmpty() && number - unfinishedLine <= 2;
        boolean hasCode = line.contains("(0x");
        if (goesOn || hasCode) {
            unfinishedLine = hasCode ? number : unfinishedLine;
            String words = line.substring(skipQuotes(line)).strip();
            words = words.contains("  ") ? Forms.GAP.matcher(words).replaceAll(" ") : words;
            readCommands(goesOn ? unfinished + " " : "", words, number);
        } else {
            unfinished = "";
        }
        if (line.length() <= LONGEST && (line.contains("synd") || line.contains("vendor"))) {
            readCompletion(line, number);
        }
    }

    private static int skipQuotes(String line) {
        int at = 0;
        while (at < line.length() && (line.charAt(at) == '>' || line.charAt(at) == ' ')) {
            at++;
        }
        return at;
    }

    private void readCommands(String carried, String line, long number) {
        String text = carried + line;
        int end = 0;
        if (text.contains("syndrome")) {
            for (Matcher failed = Forms.FAILED.matcher(text); failed.find(); end = failed.end()) {
                if (stump != null && failed.start() < carried.length()) {
                    stump.completed = true;
                }
                Decoded decoded = command(failed.group(1), Objects.requireNonNullElse(failed.group(2), "0"));
                int status = Integer.parseInt(failed.group(3), 16);
                long syndrome = Long.parseLong(failed.group(4), 16);
                CommandFailure.explain(Integer.parseInt(failed.group(1), 16), status, syndrome, decoded);
                backlog.add(new Ready(
                        number,
                        show(decoded, CommandOut.layout(), Map.of("status", (long) status, "syndrome", syndrome))));
            }
        } else if (text.contains("timeout. will")) {
            for (Matcher timeout = Forms.TIMEOUT.matcher(text); timeout.find(); end = timeout.end()) {
                String name = CommandFailure.nameOf(Integer.parseInt(timeout.group(1), 16));
                backlog.add(new Ready(
                        number,
                        command(timeout.group(1), null)
                                .say("The firmware did not answer " + name + " in time.")
                                .advise("command timeout")));
            }
        }
        if (line.contains("failed")) {
            Matcher start = Forms.FAILED_START.matcher(text).region(end, text.length());
            if (start.results().anyMatch(found -> found.end() > carried.length())) {
                stump = new Stump(number);
                backlog.add(stump);
            }
        }
        String rest = text.substring(Math.max(end, text.length() - LONGEST));
        unfinished = rest.contains("(0x") ? rest : "";
    }

    private static Decoded command(String opcode, @Nullable String opMod) {
        Map<String, Long> values = new HashMap<>(Map.of("opcode", Long.parseLong(opcode, 16)));
        if (opMod != null) {
            values.put("op_mod", Long.parseLong(opMod, 16));
        }
        return show(new Decoded("failed_command", Bytes.copyOf(new byte[0])), CommandIn.layout(), values);
    }

    private void readCompletion(String line, long number) {
        Syndromes found = null;
        Matcher syndromes = Forms.SYNDROMES.matcher(line);
        Matcher status = Forms.STATUS.matcher(line);
        if (syndromes.find()) {
            found = syndromes.group(1) == null
                    ? new Syndromes(Integer.parseInt(syndromes.group(3), 16), CompletionError.NOT_GIVEN)
                    : new Syndromes(Integer.parseInt(syndromes.group(1), 16), Integer.parseInt(syndromes.group(2), 16));
        } else if (status.find()) {
            for (CompletionError.Status known : CompletionError.STATUSES) {
                found = known.number() == parse(status.group(1))
                        ? new Syndromes(known.syndrome(), parse(status.group(2)))
                        : found;
            }
        }
        if (found != null && (completions.size() < MOST_COMPLETIONS || completions.containsKey(found))) {
            completions.merge(
                    found, new Sighting(number, 1), (old, again) -> new Sighting(old.firstLine(), old.count() + 1));
        }
    }

    private static int parse(String number) {
        return number.startsWith("0x") ? Integer.parseInt(number.substring(2), 16) : Integer.parseInt(number);
    }

    /** Reports each kind of failed completion once. They are worth reporting only where no CQE tells more. */
    void reportCompletions(Findings findings) throws IOException {
        for (Map.Entry<Syndromes, Sighting> entry : completions.entrySet()) {
            Syndromes codes = entry.getKey();
            Decoded decoded = new Decoded("failed_completion", Bytes.copyOf(new byte[0]));
            CompletionError.explain(
                    "A work request", codes.syndrome(), codes.vendor(), CompletionError.NOT_GIVEN, decoded);
            if (entry.getValue().count() > 1) {
                decoded.say("The log tells this " + entry.getValue().count() + " times.");
            }
            Map<String, Long> values = new HashMap<>(Map.of("syndrome", (long) codes.syndrome()));
            if (codes.vendor() != CompletionError.NOT_GIVEN) {
                values.put("vendor_err_synd", (long) codes.vendor());
            }
            findings.decoded(entry.getValue().firstLine(), show(decoded, ErrorCqe.layout(), values));
        }
    }

    private static Decoded show(Decoded decoded, Structure structure, Map<String, Long> values) {
        List<FieldValue> given = new ArrayList<>();
        for (Field field : structure.fields()) {
            Long value = values.get(field.name());
            if (value != null) {
                given.add(new FieldValue(field, value, null));
            }
        }
        return decoded.show("", structure, given);
    }
}
