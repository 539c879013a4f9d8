package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes one failure of the lines that tell of the same one, as when a driver dumps a CQE and the program above it
 * prints the status. They must be near each other, agree in all that both give, and have different voices: whoever says
 * a thing twice has failed twice.
 */
final class Retellings implements Findings {
    private static final String DUMP = "dump";

    /** How many lines may lie between two tellings that name the same QP or host. */
    private static final int FAR = 200;

    /** Others must follow each other, with no failure and few lines between them: more if one is a dump. */
    private static final int NEAR = 5;

    private static final int NEAR_DUMP = 16;

    /** One line may hold any number of failures. */
    private static final int MOST_HELD = 1000;

    private static final class Telling {
        final long line;
        final List<Object> voices = new ArrayList<>();
        final List<String> sources = new ArrayList<>();
        final Facts facts;
        final @Nullable FailureKind kind;
        final @Nullable Decoded dump;
        long lastLine;
        boolean superseded;

        Telling(long line, @Nullable FailureKind kind, Facts facts, @Nullable Decoded dump) {
            this.line = line;
            lastLine = line;
            this.kind = kind;
            this.facts = facts;
            this.dump = dump;
        }

        boolean awaitsMore() {
            return dump == null && !superseded && kind != null && kind.awaitsMore(facts);
        }

        /** @param next whether no other failure lies between the two */
        boolean mayBe(Telling later, boolean next) {
            // The watchdog's stack trace lies between the lines of a time-out, and some of them give no number.
            boolean named = kind == FailureKind.TX_TIMEOUT
                    || (facts.has("qpn") && later.facts.has("qpn"))
                    || !(facts.words("host").isEmpty()
                            || later.facts.words("host").isEmpty());
            int near = dump == null && later.dump == null ? NEAR : NEAR_DUMP;
            return kind == later.kind
                    && !superseded
                    && (named ? later.line - line <= FAR : next && later.line - lastLine <= near)
                    && facts.agreeWith(later.facts);
        }
    }

    private final Findings out;
    private final Deque<Telling> held = new ArrayDeque<>();
    private final Deque<Telling> newestFirst = new ArrayDeque<>();

    Retellings(Findings out) {
        this.out = out;
    }

    /** Takes what a line says in words. */
    void told(long line, Form form, Facts facts) throws IOException {
        if (!form.kind.complete(facts) && !form.isSequel()) {
            return;
        }
        Telling telling = new Telling(line, form.kind, facts, null);
        Object voice = form.isSequel() ? form : form.voice;
        Telling same = null;
        for (Iterator<Telling> all = newestFirst.iterator(); same == null && all.hasNext(); ) {
            Telling earlier = all.next();
            boolean namedTwice = form.voice.equals("mention") && earlier.line == line;
            if ((namedTwice || !earlier.voices.contains(voice))
                    && (form.isSequel() ? earlier.sources.contains(form.source) : isComparable(earlier, telling))
                    && earlier.mayBe(telling, earlier.equals(newestFirst.peek()))) {
                same = earlier;
            }
        }
        Telling failure = same == null ? telling : same;
        failure.facts.addAll(facts);
        failure.lastLine = line;
        failure.voices.add(voice);
        failure.sources.add(form.source);
        if (same == null && !form.isSequel()) {
            hold(telling);
        }
    }

    @Override
    public void decoded(long line, Decoded decoded) throws IOException {
        Failure failure = decoded.failure;
        Telling telling = failure == null
                ? new Telling(line, null, new Facts(), decoded)
                : new Telling(line, failure.kind(), failure.facts(), decoded);
        telling.voices.add(DUMP);
        for (Iterator<Telling> all = newestFirst.iterator(); failure != null && all.hasNext(); ) {
            Telling earlier = all.next();
            if (earlier.awaitsMore()
                    && isComparable(earlier, telling)
                    && earlier.mayBe(telling, earlier.equals(newestFirst.peek()))) {
                earlier.superseded = true;
                telling.voices.addAll(earlier.voices);
                break;
            }
        }
        hold(telling);
    }

    /** Two that have no number in common agree in everything, and so in nothing. */
    private static boolean isComparable(Telling one, Telling other) {
        return one.kind == FailureKind.TX_TIMEOUT || one.facts.shareNumberWith(other.facts);
    }

    private void hold(Telling telling) throws IOException {
        held.add(telling);
        if (telling.kind != null) {
            newestFirst.push(telling);
        }
        if (newestFirst.size() > FAR) {
            newestFirst.removeLast();
        }
        release(telling.line);
    }

    /** Passes on, in order, whatever nothing from this line on can add to. */
    void release(long line) throws IOException {
        for (Telling head = held.peek(); head != null; head = held.peek()) {
            if (head.awaitsMore() && line - head.line <= FAR && held.size() <= MOST_HELD) {
                return;
            }
            held.remove();
            if (head.dump != null) {
                out.decoded(head.line, head.dump);
            } else if (head.kind != null && !head.superseded) {
                out.decoded(head.line, head.kind.explain(head.facts));
            }
        }
    }

    @Override
    public void problem(long line, String message) {
        out.problem(line, message);
    }

    @Override
    public void unknown(long line, int bytes) {
        out.unknown(line, bytes);
    }
}
