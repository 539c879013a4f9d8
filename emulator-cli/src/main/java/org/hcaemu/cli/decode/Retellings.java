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

    /** How many lines may lie between two tellings; more if both name the QP or the host. */
    private static final int NEAR = 16;

    private static final int FAR = 200;

    /** One line may hold any number of failures. */
    private static final int MOST_HELD = 1000;

    private static final class Telling {
        final long line;
        final List<Object> voices = new ArrayList<>();
        final List<String> sources = new ArrayList<>();
        final Facts facts;
        final @Nullable FailureKind kind;
        final @Nullable Decoded dump;
        boolean superseded;

        Telling(long line, @Nullable FailureKind kind, Facts facts, @Nullable Decoded dump) {
            this.line = line;
            this.kind = kind;
            this.facts = facts;
            this.dump = dump;
        }

        boolean awaitsMore() {
            return dump == null && !superseded && kind != null && kind.awaitsMore(facts);
        }

        boolean mayBe(Telling later) {
            boolean named = (facts.has("qpn") && later.facts.has("qpn"))
                    || !(facts.words("host").isEmpty()
                            || later.facts.words("host").isEmpty());
            return kind == later.kind
                    && !superseded
                    && later.line - line <= (named ? FAR : NEAR)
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
                    && (!form.isSequel() || earlier.sources.contains(form.source))
                    && earlier.mayBe(telling)) {
                same = earlier;
            }
        }
        Telling failure = same == null ? telling : same;
        failure.facts.addAll(facts);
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
            if (earlier.awaitsMore() && earlier.mayBe(telling)) {
                earlier.superseded = true;
                telling.voices.addAll(earlier.voices);
                break;
            }
        }
        hold(telling);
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
