package org.hcaemu.trace.misuse;

import java.util.List;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/**
 * A driver has broken a rule. It is emitted the first time for each rule and object; repeats are only counted.
 *
 * @param host the source of the adapter's events
 * @param object what the mistake was made with, such as {@code CQ 0x10}
 * @param seen the values that show it
 * @param parts the structures that show it, as they were then
 */
public record Finding(Rule rule, String host, String object, String seen, List<Part> parts) implements Event {
    public Finding {
        parts = List.copyOf(parts);
    }

    @Override
    public Topic topic() {
        return Topic.MISUSE;
    }

    @Override
    public Severity severity() {
        return Severity.UNDEFINED;
    }

    @Override
    public String summary() {
        return rule.id() + ": " + object + ": " + seen + ". " + rule.advice();
    }

    /** The summary, followed on the same line by those fields of each structure that are not zero. */
    public String details() {
        StringBuilder line = new StringBuilder(summary());
        for (Part part : parts) {
            String fields = part.structure().summary(part.bytes().buffer(), 0);
            line.append(" [").append(part.structure().name()).append(": ");
            line.append(fields.isEmpty() ? "all zero" : fields).append(']');
        }
        return line.toString();
    }
}
