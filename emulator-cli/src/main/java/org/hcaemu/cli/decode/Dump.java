package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.HexFormat;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** The digits of one dump, gathered row by row until its shape says that it is whole. */
final class Dump implements Backlog.Entry {
    private static final int UNKNOWN = Integer.MAX_VALUE;

    /** A frame may be followed on its row by 18 bytes of padding and check sequence. */
    private static final int LONGEST_TRAILER = 2 * 18;

    final long line;
    final int width;
    RowPrefix prefix;

    @Nullable
    Announcement announcement;

    private final Recogniser recogniser;
    private final StringBuilder digits = new StringBuilder();
    private Recogniser.@Nullable Match match;
    private int limit = UNKNOWN;
    private int skippedBytes;
    private long lastLine;
    private boolean open = true;

    Dump(Recogniser recogniser, long line, RowPrefix prefix, int width) {
        this.recogniser = recogniser;
        this.line = line;
        this.prefix = prefix;
        this.width = width;
        lastLine = line;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public long lastLine() {
        return lastLine;
    }

    int digitCount() {
        return digits.length();
    }

    /** Whether it is open, and has exactly its first row. */
    boolean hasOneRow() {
        return open && digits.length() == HexRow.WHOLE;
    }

    /** The offset that the next row would have. */
    long nextOffset() {
        return prefix.offset() + digits.length() / 2;
    }

    /** Whether a row with this offset lies within the dump. If rows before it are missing, they are counted. */
    boolean reaches(long offset) {
        long gap = offset - nextOffset();
        int room = (limit == UNKNOWN ? 2 * recogniser.enough() : limit) - digits.length();
        if (gap > 0 && gap < room / 2) {
            skippedBytes += (int) gap;
            digits.append("00".repeat((int) gap));
            return true;
        }
        return gap == 0;
    }

    /**
     * Whether a row's first dword is its offset, though nothing sets it off. The second row shows that, and the first
     * row's is then taken out of the digits.
     */
    boolean takesAsOffset(long dword) {
        if (!prefix.hasLabel()
                && digits.length() == HexRow.DWORD + HexRow.WHOLE
                && HexFormat.fromHexDigitsToLong(digits, 0, HexRow.DWORD) + HexRow.WHOLE_BYTES == dword) {
            prefix = prefix.at(dword - HexRow.WHOLE_BYTES);
            digits.delete(0, HexRow.DWORD);
        }
        return prefix.hasLabel() && reaches(dword);
    }

    void close() {
        open = false;
    }

    /** Ends the dump and gives up its digits, which belong to another. */
    String surrender() {
        String taken = digits.toString();
        digits.setLength(0);
        open = false;
        return taken;
    }

    /** Takes a row, closes if that makes it whole, and returns the digits that are left over for the next dump. */
    String append(String row, long rowLine) {
        lastLine = rowLine;
        digits.append(row);
        if (limit == UNKNOWN && digits.length() >= 2 * recogniser.enough()) {
            recognise();
        }
        if (digits.length() < limit) {
            return "";
        }
        open = false;
        String excess = digits.substring(limit);
        digits.setLength(limit);
        boolean frame = match != null && match.shape() instanceof FrameShape;
        return frame && excess.length() <= LONGEST_TRAILER && excess.length() < row.length() ? "" : excess;
    }

    /** The dump that follows this whole one without a break. */
    Dump successor() {
        return new Dump(recogniser, lastLine, prefix.hasLabel() ? prefix.at(nextOffset()) : prefix, width);
    }

    private void recognise() {
        Bytes start = bytes();
        match = recogniser.match(start, width, announcement, isAlone() && !startsWithin());
        int size = match == null
                ? recogniser.enough()
                : match.shape().limit(match.order().restore(start), announcement);
        limit = 2 * size;
    }

    /** Whether the input is this dump, and not a log that happens to have hex in it. */
    private boolean isAlone() {
        return line <= 2 && prefix.speaker().isEmpty();
    }

    /** Whether its first offset shows that the start of something is missing. */
    private boolean startsWithin() {
        return prefix.hasLabel() && prefix.offset() % Cqe.SIZE != 0;
    }

    private Bytes bytes() {
        return Bytes.copyOf(HexFormat.of().parseHex(digits.substring(0, Math.min(limit, digits.length() & ~1))));
    }

    @Override
    public void finish(Findings findings) throws IOException {
        open = false;
        if (digits.isEmpty()) {
            return;
        }
        if (limit == UNKNOWN) {
            recognise();
        }
        if (match == null) {
            reportUnrecognised(bytes(), findings);
            return;
        }
        Bytes bytes = match.order().restore(bytes());
        int needs = Math.max(match.shape().needs(bytes, announcement), skippedBytes == 0 ? 0 : bytes.length());
        if (bytes.length() - skippedBytes < needs) {
            findings.problem(line, cutOff(match.shape().name(), bytes.length() - skippedBytes, needs));
            return;
        }
        Decoded decoded = match.shape().decode(bytes, announcement);
        if (decoded == null) {
            findings.unknown(line, bytes.length());
        } else {
            findings.decoded(
                    line,
                    match.order() == WordOrder.AS_IN_MEMORY
                            ? decoded
                            : decoded.say(match.order().remark()));
        }
    }

    private void reportUnrecognised(Bytes bytes, Findings findings) {
        Shape announced = Recogniser.announced(announcement);
        Shape shape = announced == null && resemblesCqe(bytes) ? new CqeShape() : announced;
        int has = bytes.length() - skippedBytes;
        if (shape == null) {
            findings.unknown(line, has);
        } else if (has < shape.needs(bytes, announcement)) {
            findings.problem(line, cutOff(shape.name(), has, shape.needs(bytes, announcement)));
        } else {
            findings.problem(
                    line,
                    "these " + has + " bytes are no " + shape.name()
                            + "; its rows may be mixed with those of another process");
        }
    }

    /** Whether these bytes are the start or the end of an error CQE as drivers print it. */
    private boolean resemblesCqe(Bytes bytes) {
        boolean fromStart = prefix.hasLabel() ? prefix.offset() == 0 : width == HexRow.DWORD || isAlone();
        boolean cutOff = fromStart && bytes.length() < Cqe.SIZE && digits.length() >= HexRow.WHOLE;
        boolean inRows = width != HexRow.STREAM || isAlone(); // a log has many hashes, which may end like anything
        return (inRows && CqeShape.endsLikeError(bytes)) || (cutOff && CqeShape.startsLikeError(bytes));
    }

    static String cutOff(String name, int has, int needs) {
        int missing = needs - has;
        return "the " + name + " is cut off: " + missing + (missing == 1 ? " byte is" : " bytes are") + " missing ("
                + has + " of " + needs + " are there)";
    }
}
