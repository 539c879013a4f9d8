package org.hcaemu.cli.decode;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** The dumps that rows may still be added to: one for each speaker, which is the host or rank in a row's prefix. */
final class OpenDumps {
    private static final int ROWS_OF_A_CQE = 4;
    private static final int MOST_SPEAKERS = 1 << 15;

    /** A row may go on with a dump of another prefix only over so many lines. */
    private static final int NEAR = 2;

    /** Long rows are fed in pieces of this many digits, since what a dump leaves over is copied. */
    private static final int PIECE = 1 << 12;

    private final Backlog backlog;
    private final Map<String, Dump> bySpeaker = new HashMap<>();
    private final Deque<Dump> newestFirst = new ArrayDeque<>();
    private @Nullable Dump last;

    OpenDumps(Backlog backlog) {
        this.backlog = backlog;
    }

    @Nullable
    Dump of(String speaker) {
        Dump dump = bySpeaker.get(speaker);
        return dump != null && dump.isOpen() ? dump : null;
    }

    /** The open dump that took the latest row, if that was just before this line. */
    @Nullable
    Dump near(long line) {
        return last != null && last.isOpen() && line - last.lastLine() <= NEAR ? last : null;
    }

    void add(Dump dump) {
        if (bySpeaker.size() >= MOST_SPEAKERS) {
            bySpeaker.values().removeIf(old -> !old.isOpen());
        }
        Dump old = bySpeaker.put(dump.prefix.speaker(), dump);
        if (old != null) {
            old.close();
        }
        newestFirst.push(dump);
        if (newestFirst.size() > ROWS_OF_A_CQE) {
            newestFirst.removeLast();
        }
        backlog.add(dump);
        last = dump;
    }

    /** Takes a dump's label as part of its speaker, now that it is known to be a rank. */
    void dropOffset(Dump dump) {
        bySpeaker.remove(dump.prefix.speaker());
        dump.prefix = dump.prefix.withoutOffset();
        bySpeaker.put(dump.prefix.speaker(), dump);
    }

    /** Adds digits to a dump, and what it has no room for to the dumps that follow it. Returns the last of them. */
    Dump append(Dump first, String digits, long line) {
        Dump dump = first;
        for (int at = 0; at < digits.length(); at += PIECE) {
            for (String rest = digits.substring(at, Math.min(digits.length(), at + PIECE)); !rest.isEmpty(); ) {
                if (!dump.isOpen()) {
                    dump = dump.successor();
                    add(dump);
                }
                rest = dump.append(rest, line);
            }
        }
        backlog.grew(digits.length());
        last = dump;
        return dump;
    }

    /** Ends the dump of whoever announces another. */
    void interrupt(Announcement announcement) {
        String words = announcement.words();
        for (int end = words.length(); end >= 0; end = end == 0 ? -1 : Math.max(0, words.lastIndexOf(' ', end - 1))) {
            Dump dump = of(words.substring(0, end));
            if (dump != null) {
                dump.close();
                return;
            }
        }
    }

    /**
     * A prefix with a line number or a clock of unknown form makes each row seem another speaker's. Where three such
     * rows stand before the last row of an error CQE, this returns them as one dump. A fourth may be another process's,
     * and then so may any of them.
     */
    @Nullable
    Dump gatherBefore(HexRow row, RowPrefix prefix) {
        if (row.digits().length() != HexRow.WHOLE) {
            return null;
        }
        Deque<Dump> rows = new ArrayDeque<>();
        for (Dump dump : newestFirst) {
            if (!dump.isOpen()
                    || dump.width != row.width()
                    || !lettersOf(dump.prefix).equals(lettersOf(prefix))) {
                break;
            }
            rows.push(dump);
        }
        if (rows.size() != ROWS_OF_A_CQE - 1
                || !rows.stream().allMatch(Dump::hasOneRow)
                || !CqeShape.endsLikeError(Bytes.copyOf(HexFormat.of().parseHex(row.digits())))) {
            return null;
        }
        Dump first = rows.pop();
        for (Dump next : rows) {
            first.append(next.surrender(), next.lastLine());
        }
        return first;
    }

    private static String lettersOf(RowPrefix prefix) {
        return prefix.speaker().replaceAll("[\\d ]", "");
    }
}
