package org.hcaemu.cli.decode;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** The announcements that no dump has followed yet. */
final class Announcements {
    private static final int MOST = 4096;

    /** How many lines may come between an announcement and rows whose prefix does not tie them to it. */
    private static final int REACH = 30;

    private final Deque<Announcement> newestFirst = new ArrayDeque<>();

    /** The line's first announcement. A line without one may be the wrapped end of the line before. */
    @Nullable
    Announcement first(String text, long line) {
        Announcement found = Announcement.in(text, line);
        Announcement last = newestFirst.peek();
        if (found == null && last != null && last.line() == line - 1 && !last.promisesDump()) {
            newestFirst.push(newestFirst.pop().continuedBy(text));
        }
        return found;
    }

    void add(Announcement announcement) {
        newestFirst.push(announcement);
        if (newestFirst.size() > MOST) {
            newestFirst.removeLast();
        }
    }

    /** Removes and returns the announcement of a dump that starts here. */
    @Nullable
    Announcement take(String speaker, long line) {
        for (Iterator<Announcement> all = newestFirst.iterator(); all.hasNext() && !speaker.isEmpty(); ) {
            Announcement announcement = all.next();
            if (announcement.isBy(speaker) && line - announcement.line() <= Backlog.PATIENCE) {
                all.remove();
                return announcement;
            }
        }
        return isWaiting(line, REACH) ? newestFirst.pop() : null;
    }

    boolean isWaiting(long line, int reach) {
        Announcement last = newestFirst.peek();
        return last != null && line - last.line() <= reach;
    }

    /** Reports a dump that was promised and never came. */
    void reportBrokenPromise(Findings findings) {
        Announcement last = newestFirst.peek();
        Shape shape = Recogniser.announced(last);
        if (last != null && shape != null && last.promisesDump()) {
            findings.problem(last.line(), Dump.cutOff(shape.name(), 0, shape.needs(Bytes.copyOf(new byte[0]), last)));
        }
    }
}
