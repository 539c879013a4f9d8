package org.hcaemu.trace;

import java.util.List;
import java.util.Locale;
import org.hcaemu.prm.eq.Eqe;

/**
 * A queue has stopped at an absent page.
 *
 * @param address of the first byte that has no page, under the key
 * @param committed the bytes of the message before that
 * @param heard whether an EQ takes page faults
 */
public record PageFaultRaised(
        QueueKind kind,
        int number,
        int token,
        KeyAccess access,
        int key,
        long address,
        long committed,
        boolean heard,
        Bytes eqe)
        implements Event {
    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public String summary() {
        return kind.label(number) + " " + explanation();
    }

    /** What the queue does, as the predicate of a sentence. */
    public String explanation() {
        return String.format(
                Locale.ROOT,
                "waits for page fault 0x%x: a %s at 0x%x of key 0x%x, %d bytes into its message",
                token,
                access.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                address,
                key,
                committed);
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(Eqe.layout(), eqe));
    }
}
