package org.hcaemu.cli.report;

import java.io.PrintWriter;
import java.util.Set;
import org.hcaemu.prm.Field;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.TraceListener;

/** Prints events as they happen: time, source and summary on one line, and beneath it the structures, decoded. */
public final class Timeline implements TraceListener {
    /** Which events have their structures decoded beneath their line. */
    public enum Detail {
        /** None. */
        BRIEF,
        /** WQEs, CQEs and errors. */
        NORMAL,
        /** All: commands, doorbells, EQEs and packets too. */
        FULL
    }

    private static final int WIDTH = 120;
    private static final int TIME_WIDTH = 12;
    private static final int LONGEST_VALUE = 2 + 2 * 32;

    /** Fields whose zero says as much as any other value. Other zeros are left out. */
    public static final Set<String> ALWAYS_SHOWN = Set.of("owner", "opcode", "wqe_counter", "wqe_index");

    private final PrintWriter out;
    private final Detail detail;
    private int sourceWidth = 6;

    public Timeline(PrintWriter out, Detail detail) {
        this.out = out;
        this.detail = detail;
    }

    @Override
    public void onEvent(long time, String source, Event event) {
        StringBuilder text = start(time, source, mark(event.severity()));
        text.append(printable(event.summary()));
        if (decodes(event)) {
            for (Event.Part part : event.parts()) {
                appendPart(text, part);
            }
        }
        out.println(text);
    }

    /** Virtual time in microseconds, to the nanosecond. */
    public static String time(long nanos) {
        return nanos / 1000 + "." + Long.toString(1000 + nanos % 1000).substring(1) + " us";
    }

    private StringBuilder start(long time, String source, char mark) {
        String clock = time(time);
        sourceWidth = Math.max(sourceWidth, source.length());
        return new StringBuilder()
                .append(" ".repeat(Math.max(0, TIME_WIDTH - clock.length())))
                .append(clock)
                .append("  ")
                .append(printable(source))
                .append(" ".repeat(sourceWidth - source.length()))
                .append(mark)
                .append(' ');
    }

    private static char mark(Event.Severity severity) {
        return switch (severity) {
            case NORMAL -> ' ';
            case ERROR -> '!';
            case UNDEFINED -> '?';
        };
    }

    private boolean decodes(Event event) {
        return switch (detail) {
            case BRIEF -> false;
            case NORMAL ->
                event.topic() == Topic.WQE || event.topic() == Topic.CQE || event.severity() != Event.Severity.NORMAL;
            case FULL -> true;
        };
    }

    private void appendPart(StringBuilder text, Event.Part part) {
        String margin = margin();
        int lineStart = text.length();
        text.append(margin).append(part.structure().name()).append(':');
        int empty = text.length();
        int taken = 0;
        for (FieldValue value : FieldValue.of(part)) {
            // Of numbers that share bits, the first is the usual meaning.
            Field field = value.field();
            boolean alternative = field.isScalar() && field.bitOffset() < taken;
            taken = alternative ? taken : field.bitOffset() + field.bitWidth() * field.count();
            if (alternative || (value.isZero() && !ALWAYS_SHOWN.contains(value.name()))) {
                continue;
            }
            String shown = value.text();
            String pair = value.name() + "="
                    + (shown.length() > LONGEST_VALUE ? shown.substring(0, LONGEST_VALUE) + "..." : shown);
            if (text.length() - lineStart + pair.length() > WIDTH) {
                lineStart = text.length();
                text.append(margin).append(' ');
            }
            text.append(' ').append(pair);
        }
        if (text.length() == empty) {
            text.append(" all zero");
        }
    }

    private String margin() {
        return "\n" + " ".repeat(TIME_WIDTH + sourceWidth + 6);
    }

    /** Later lines are indented. A user's text must not move the cursor, or pass for another event. */
    private String printable(String text) {
        char[] characters = text.stripTrailing().toCharArray();
        for (int i = 0; i < characters.length; i++) {
            if (Character.isISOControl(characters[i]) && characters[i] != '\n') {
                characters[i] = ' ';
            }
        }
        return new String(characters).replace("\n", margin());
    }
}
