package org.hcaemu.host;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import org.agrona.CloseHelper;
import org.hcaemu.prm.Internal;

/** The parts of something that is being made, which are closed again if the whole fails. */
@Internal
public final class Rollback {
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    private Rollback() {}

    /** Makes something. If that throws, the parts that it has added are closed, the latest first. */
    public static <T> T allOrNothing(Function<Rollback, T> make) {
        Rollback rollback = new Rollback();
        try {
            return make.apply(rollback);
        } catch (RuntimeException e) {
            CloseHelper.closeAll(e::addSuppressed, rollback.parts);
            throw e;
        }
    }

    public <T extends AutoCloseable> T add(T part) {
        parts.push(part);
        return part;
    }

    /** The parts so far now belong to this whole, which closes them. */
    public void handTo(AutoCloseable whole) {
        parts.clear();
        parts.push(whole);
    }
}
