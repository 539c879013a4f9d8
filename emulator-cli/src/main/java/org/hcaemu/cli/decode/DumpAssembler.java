package org.hcaemu.cli.decode;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a log's rows into dumps. A row belongs to the open dump of its speaker, or, where a mail program broke rows and
 * prefixes apart, to the dump of the row before it.
 */
final class DumpAssembler {
    private static final Pattern RANK_FIRST = Pattern.compile("[ >]*(\\p{XDigit}+): ");

    private static final Pattern SYSLOG_REPEAT =
            Pattern.compile("(?:last )?message repeated (\\d{1,2}) times?\\b(?:: \\[(.*)])?");

    private record Stump(long firstLine, long lastLine, RowPrefix prefix, int width, String digits) {
        boolean endsAt(RowPrefix next) {
            return prefix.hasLabel()
                    && prefix.speaker().equals(next.speaker())
                    && prefix.offset() + digits.length() / 2 == next.offset();
        }
    }

    private final Recogniser recogniser;
    private final OpenDumps dumps;
    private final Announcements announcements;

    /** Less than a row, which is just a number in a sentence unless the next line goes on with it. */
    private @Nullable Stump tentative;

    private String previous = "";
    private String lastRow = "";

    /** Once lines are known to start with a rank, the most digits that one has had. */
    private int rankDigits;

    /** Whether the latest row was not a whole line, as drivers print it. */
    private boolean reflowed;

    private long line;

    DumpAssembler(Recogniser recogniser, Backlog backlog, Announcements announcements) {
        this.recogniser = recogniser;
        this.announcements = announcements;
        dumps = new OpenDumps(backlog);
    }

    void read(String text, long number) {
        line = number;
        if (tentative != null && line > tentative.lastLine() + 1) {
            tentative = null;
        }
        if (previous.endsWith("*") && previous.replace('>', ' ').strip().length() == 1) {
            repeatUntil(text);
        }
        if (text.contains("message repeated") && readRepeats(text)) {
            return;
        }
        String rest = text;
        for (Announcement found = announcements.first(rest, line); found != null; found = Announcement.in(rest, line)) {
            readRows(rest.substring(0, found.start()), false);
            announcements.add(found);
            dumps.interrupt(found);
            Matcher rank = RANK_FIRST.matcher(rest);
            if (rank.lookingAt()) {
                sawRank(rank.group(1));
            }
            rest = rest.substring(found.end());
        }
        readRows(rest, true);
        previous = text.isBlank() ? previous : text.stripTrailing();
    }

    /** Syslog counts equal lines, such as a CQE's rows of zeros. It quotes the line, or means the one before. */
    private boolean readRepeats(String text) {
        Matcher repeat = SYSLOG_REPEAT.matcher(text);
        if (!repeat.find()) {
            return false;
        }
        String repeated = repeat.group(2) == null ? previous : text.substring(0, repeat.start()) + repeat.group(2);
        for (int left = Integer.parseInt(repeat.group(1)); left > 0; left--) {
            readRows(repeated, true);
        }
        return true;
    }

    private void readRows(String text, boolean toLineEnd) {
        int from = 0;
        for (HexRow row = HexRow.find(text, 0, 0); row != null; row = HexRow.find(text, from, row.end())) {
            boolean endsLine = toLineEnd
                    && text.length() - row.end() < HexRow.WHOLE_BYTES
                    && text.substring(row.end()).isBlank();
            if ((row.isWhole() || mayMatter(row, endsLine)) && take(row, endsLine)) {
                from = row.end();
            }
        }
    }

    /** A cheap test that spares most numbers in a log any closer look. */
    private boolean mayMatter(HexRow row, boolean endsLine) {
        if (dumps.near(line) != null || recogniser.isTold()) {
            return true;
        }
        String before = row.before().stripTrailing();
        char last = before.isEmpty() ? ' ' : before.charAt(before.length() - 1);
        if (row.digits().length() == row.width() && last >= 'a' && last <= 'z') {
            return false;
        }
        return tentative != null
                || before.endsWith("0:")
                || before.endsWith("00")
                || row.digits().length() >= (endsLine ? HexRow.DWORD : HexRow.QWORD);
    }

    /** Returns false if the row is only a number. */
    private boolean take(HexRow row, boolean endsLine) {
        RowPrefix prefix = prefixOf(row);
        if (takeAfterOffset(row, prefix)) {
            return true;
        }
        Dump dump = continuedBy(row, prefix);
        if (dump == null) {
            dump = dumps.gatherBefore(row, prefix);
        }
        // Rows of 17 zeros occur in patches' descriptions; their offsets show that they have 16.
        boolean doubled = prefix.hasLabel() && row.digits().equals("0".repeat(HexRow.WHOLE + 2));
        lastRow = doubled ? row.digits().substring(2) : row.digits();
        if (dump != null) {
            dumps.append(dump, lastRow, line);
            reflowed = !row.isWhole() || !endsLine;
        } else if (row.isWhole() || endsLine || prefix.hasLabel() || extendsStump(row, prefix)) {
            start(row, prefix);
        } else {
            return false;
        }
        return true;
    }

    /** Takes a row of five dwords if the first is its offset. */
    private boolean takeAfterOffset(HexRow row, RowPrefix prefix) {
        Dump dump = dumps.of(prefix.speaker());
        if (dump == null
                || prefix.hasLabel()
                || row.width() != HexRow.DWORD
                || row.digits().length() != HexRow.DWORD + HexRow.WHOLE
                || !dump.takesAsOffset(HexFormat.fromHexDigitsToLong(row.digits(), 0, HexRow.DWORD))) {
            return false;
        }
        lastRow = row.digits().substring(HexRow.DWORD);
        dumps.append(dump, lastRow, line);
        return true;
    }

    private void start(HexRow row, RowPrefix prefix) {
        boolean bare = prefix.speaker().isEmpty();
        Dump dump = new Dump(recogniser, line, prefix, row.width());
        String digits = lastRow;
        if (tentative != null && extendsStump(row, prefix)) {
            dump = new Dump(recogniser, tentative.firstLine(), tentative.prefix(), row.width());
            digits = tentative.digits() + digits;
        }
        tentative = null;
        if (digits.length() < HexRow.WHOLE && !isExpected(row, prefix)) {
            tentative = new Stump(dump.line, line, dump.prefix, row.width(), digits);
            return;
        }
        if (row.width() != HexRow.STREAM || bare) {
            dump.announcement = announcements.take(dump.prefix.speaker(), line);
        }
        dumps.add(dump);
        dumps.append(dump, digits, line);
        reflowed = row.digits().length() != HexRow.WHOLE;
    }

    private boolean extendsStump(HexRow row, RowPrefix prefix) {
        if (tentative == null || tentative.width() != row.width()) {
            return false;
        }
        if (prefix.hasLabel()) {
            return tentative.endsAt(prefix);
        }
        String speaker = tentative.prefix().speaker();
        boolean loneNumber =
                tentative.digits().length() == row.width() && !speaker.isEmpty() && !speaker.endsWith("error");
        return (prefix.speaker().isEmpty() || prefix.speaker().equals(speaker))
                && !(loneNumber && row.digits().length() == HexRow.WHOLE);
    }

    /** Whether less than a row is surely the start of a dump. */
    private boolean isExpected(HexRow row, RowPrefix prefix) {
        boolean bare = prefix.speaker().isEmpty();
        if (recogniser.isTold()) {
            return bare || prefix.hasLabel() || row.digits().length() >= 2 * recogniser.enough();
        }
        boolean likeRow = prefix.hasLabel()
                ? prefix.offset() == 0 && row.digits().length() > 2
                : bare && row.width() == HexRow.DWORD;
        return (likeRow && announcements.isWaiting(line, 1))
                || (bare && line == 1 && row.digits().length() > HexRow.DWORD);
    }

    private @Nullable Dump continuedBy(HexRow row, RowPrefix prefix) {
        Dump own = dumps.of(prefix.speaker());
        Dump near = dumps.near(line);
        if (prefix.hasLabel()) {
            return continuedAt(prefix.offset(), own, near);
        }
        if (own != null
                && fits(own, row)
                && (row.isWhole() || own.equals(near) || !prefix.speaker().isEmpty())) {
            return own;
        }
        return near != null && fits(near, row) && isBrokenOff(near, row, prefix) ? near : null;
    }

    private static @Nullable Dump continuedAt(long offset, @Nullable Dump own, @Nullable Dump near) {
        if (own != null && own.prefix.hasLabel() && own.reaches(offset)) {
            return own;
        }
        return near != null && near.prefix.hasLabel() && near.nextOffset() == offset ? near : null;
    }

    /** Whether a row without an offset can go on with a dump. */
    private static boolean fits(Dump dump, HexRow row) {
        boolean midRow = dump.digitCount() % HexRow.WHOLE != 0;
        boolean cutWord = row.digits().length() < dump.width
                && row.first()
                && row.before().isBlank();
        boolean stump = !row.isWhole()
                && (dump.width == HexRow.STREAM
                        ? row.first() && row.before().replace('>', ' ').isBlank()
                        : cutWord);
        boolean midWord = dump.width != HexRow.STREAM && dump.digitCount() % dump.width != 0;
        return ((row.width() == dump.width && !midWord) || stump) && (midRow || !dump.prefix.hasLabel());
    }

    private boolean isBrokenOff(Dump dump, HexRow row, RowPrefix prefix) {
        String speaker = dump.prefix.speaker();
        boolean sentence = !reflowed
                && speaker.isEmpty()
                && !prefix.speaker().isEmpty()
                && row.first()
                && row.digits().length() <= HexRow.DWORD;
        return prefix.resembles(speaker) && !sentence;
    }

    private RowPrefix prefixOf(HexRow row) {
        RowPrefix prefix = RowPrefix.of(row.before(), row.width());
        if (row.first() && prefix.speaker().isEmpty() && !prefix.hasLabel() && previous.endsWith("0:")) {
            RowPrefix wrapped =
                    RowPrefix.of(previous.substring(Math.max(0, previous.lastIndexOf(' '))) + " ", row.width());
            prefix = wrapped.hasLabel() && wrapped.speaker().isEmpty() ? wrapped : prefix;
        }
        return prefix.mayBeRank() && !extendsStump(row, prefix) && isRank(prefix, row)
                ? prefix.withoutOffset()
                : prefix;
    }

    /** Whether a label such as "10:" is a rank and not an offset: it is if it repeats, or no row can start there. */
    private boolean isRank(RowPrefix prefix, HexRow row) {
        boolean likeRank = row.width() != HexRow.BYTE
                && prefix.speaker().isEmpty()
                && prefix.label().length() <= rankDigits;
        if (dumps.of(prefix.withoutOffset().speaker()) != null || likeRank) {
            return true;
        }
        Dump dump = dumps.of(prefix.speaker());
        if (dump == null || !dump.prefix.mayBeRank()) {
            return prefix.offset() % HexRow.WHOLE_BYTES != 0;
        }
        boolean command = dump.announcement != null && dump.announcement.kind() == Announcement.Kind.COMMAND_DATA;
        boolean repeats = dump.hasOneRow() && dump.prefix.equals(prefix) && !command;
        boolean rank = repeats || (prefix.offset() % HexRow.WHOLE_BYTES != 0 && prefix.offset() != dump.nextOffset());
        if (rank && dump.hasOneRow()) {
            dumps.dropOffset(dump);
            sawRank(prefix.label());
        }
        return rank;
    }

    private void sawRank(String label) {
        rankDigits = Math.max(rankDigits, Math.max(2, label.length()));
    }

    /** Fills in the rows that hexdump and od print as a star, up to the offset that starts this line. */
    private void repeatUntil(String text) {
        String offset = RowPrefix.wordsOf(text).split(" ", 2)[0];
        Dump dump = dumps.near(line);
        if (dump != null && dump.prefix.hasLabel() && lastRow.length() == HexRow.WHOLE) {
            long rows = (dump.prefix.offsetOf(offset) - dump.nextOffset()) / HexRow.WHOLE_BYTES;
            if (rows > 0 && rows <= Shape.LARGEST / HexRow.WHOLE_BYTES) {
                dumps.append(dump, lastRow.repeat((int) rows), line);
            }
        }
    }
}
