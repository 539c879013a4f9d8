package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the forms in a log. A line with a keyword is read with its neighbours, as mail may have wrapped it. */
final class Messages {
    /** How many lines, and how many characters of them, a message may reach before and after its keyword's line. */
    private static final int NEIGHBOURS = 5;

    private static final int MARGIN = 240;

    /** Mail wraps its lines before this column. */
    private static final int UNWRAPPED = 120;

    /** A longer line may be several that lost their breaks, and may end anywhere. */
    private static final int UNJOINED = 1000;

    private static final Pattern GAP = Pattern.compile(" {2,}");
    private static final String[] KEYWORDS = keywords();

    private static final class Line {
        final long number;

        /** What no message has taken yet. */
        String text;

        /** Its start, which says who printed it. */
        String prefix = "";

        boolean taken;
        private boolean tidy;

        Line(String text, long number) {
            this.text = text;
            this.number = number;
        }

        /** The text without a mail's quotation marks, and with single spaces. */
        String tidied() {
            if (!tidy) {
                int at = 0;
                while (at < text.length() && (text.charAt(at) == '>' || text.charAt(at) == ' ')) {
                    at++;
                }
                text = text.substring(at).stripTrailing();
                text = text.contains("  ") ? GAP.matcher(text).replaceAll(" ") : text;
                prefix = text.substring(0, Math.min(text.length(), MARGIN));
                tidy = true;
            }
            return text;
        }
    }

    private record Found(Form form, MatchResult match) {}

    private final Backlog backlog;
    private final Retellings retellings;
    private final Deque<Line> recent = new ArrayDeque<>();
    private final List<Passage> open = new ArrayList<>();

    Messages(Backlog backlog, Retellings retellings) {
        this.backlog = backlog;
        this.retellings = retellings;
    }

    private static String[] keywords() {
        Set<String> keywords = new LinkedHashSet<>();
        for (Form form : Form.ALL) {
            keywords.addAll(form.keywords);
        }
        return keywords.toArray(new String[0]);
    }

    void read(String text, long number) {
        if (text.isBlank()) {
            return;
        }
        Line line = new Line(text, number);
        open.removeIf(passage -> !passage.add(line));
        if (hasKeyword(text)) {
            Passage passage = new Passage(line);
            backlog.add(passage);
            backlog.grew(text.length());
            if (passage.isOpen()) {
                open.add(passage);
            }
        }
        recent.add(line);
        if (recent.size() > NEIGHBOURS) {
            recent.remove();
        }
    }

    private static boolean hasKeyword(String text) {
        for (String keyword : KEYWORDS) {
            if (text.contains(keyword)) {
                return true;
            }
        }
        return false;
    }

    /** The messages that start before a limit, by their starts. No form gets text that an earlier form matched. */
    private static SortedMap<Integer, Found> find(String text, int limit) {
        SortedMap<Integer, Found> found = new TreeMap<>();
        BitSet claimed = new BitSet();
        for (Form form : Form.ALL) {
            Matcher matcher = form.mayMatch(text) ? form.pattern().matcher(text) : null;
            for (int from = 0; matcher != null && from < limit && matcher.find(from) && matcher.start() < limit; ) {
                int start = matcher.start();
                int end = endOf(matcher, text);
                boolean free = claimed.get(start, end).isEmpty() && !isMidWord(text, start);
                if (free) {
                    claimed.set(start, end);
                    found.put(start, new Found(form, matcher.toMatchResult()));
                }
                from = free ? end : start + 1;
            }
        }
        return found;
    }

    private static boolean isMidWord(String text, int at) {
        return at > 0 && Character.isLetterOrDigit(text.charAt(at - 1)) && Character.isLetterOrDigit(text.charAt(at));
    }

    /** Where a match ends, without a line break that its form allowed for. */
    private static int endOf(MatchResult match, String text) {
        return text.charAt(match.end() - 1) == '\n' ? match.end() - 1 : match.end();
    }

    /** A line with a keyword, and its neighbours. */
    private final class Passage implements Backlog.Entry {
        private final Line own;
        private final List<Line> before = new ArrayList<>(recent);
        private final List<Line> after = new ArrayList<>();
        private int room = MARGIN;

        /** The messages of a line that is too long to have been wrapped. It waits for no other line. */
        private @Nullable SortedMap<Integer, Found> whole;

        Passage(Line own) {
            this.own = own;
            if (own.tidied().length() > UNWRAPPED && own.text.length() < UNJOINED) {
                SortedMap<Integer, Found> found = find(own.text, own.text.length());
                Found last = found.isEmpty() ? null : found.get(found.lastKey());
                if (last != null && last.form().kind != FailureKind.CUT_COMMAND) {
                    whole = found;
                    room = 0;
                }
            }
        }

        /** Returns whether it takes more. */
        boolean add(Line next) {
            after.add(next);
            room -= next.text.length();
            return isOpen();
        }

        @Override
        public boolean isOpen() {
            return room > 0 && after.size() < NEIGHBOURS;
        }

        @Override
        public long lastLine() {
            return own.number;
        }

        @Override
        public void finish(Findings findings) throws IOException {
            List<Line> lines = new ArrayList<>(List.of(own));
            if (whole != null && !own.taken) {
                tell(whole, own.text + "\n", lines, new int[] {0, own.text.length() + 1}, findings);
                return;
            }
            int length = 0;
            for (int i = before.size() - 1; i >= 0 && !lines.get(0).taken; i--) {
                length += before.get(i).tidied().length();
                if (length > MARGIN) {
                    break;
                }
                lines.add(0, before.get(i));
            }
            int ownIndex = lines.size() - 1;
            lines.addAll(after);
            StringBuilder text = new StringBuilder();
            int[] starts = new int[lines.size() + 1];
            for (int i = 0; i < lines.size(); i++) {
                String line = lines.get(i).tidied();
                text.append(line, 0, i > ownIndex ? Math.min(line.length(), MARGIN) : line.length());
                starts[i + 1] = text.append('\n').length();
            }
            tell(find(text.toString(), starts[ownIndex + 1]), text.toString(), lines, starts, findings);
        }

        private void tell(
                SortedMap<Integer, Found> messages, String text, List<Line> lines, int[] starts, Findings findings)
                throws IOException {
            int end = 0;
            int index = 0;
            for (Found found : messages.values()) {
                while (found.match().start() >= starts[index + 1]) {
                    index++;
                }
                Line line = lines.get(index);
                if (found.form().kind == FailureKind.CUT_COMMAND) {
                    findings.problem(
                            line.number, "the failed command's line is cut off before the end of its syndrome");
                } else {
                    retellings.told(
                            line.number,
                            found.form(),
                            found.form().factsOf(found.match()).from(line.prefix));
                }
                end = endOf(found.match(), text);
            }
            for (int i = 0; starts[i] < end; i++) {
                Line line = lines.get(i);
                line.text = line.text.substring(Math.min(line.text.length(), end - starts[i]));
                line.taken = true;
            }
        }
    }
}
