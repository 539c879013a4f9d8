package org.hcaemu.cli.decode;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.io.InputText;
import org.hcaemu.cli.net.CaptureReader;
import org.hcaemu.cli.net.CapturedFrame;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads one input, whatever it is: a text, a capture or raw bytes, and any of them gzipped. */
final class Decoder implements Findings {
    private static final int SNIFFED = 4096;

    /** A dump that was announced this close to the end of the text was cut off by it. */
    private static final int LAST_LINES = 2;

    private final String name;
    private final Recogniser recogniser;
    private final DecodedOutput output;
    private final Retellings retellings = new Retellings(this);
    private final Backlog backlog = new Backlog(retellings);
    private String unit = "line";
    private boolean sawAny;
    private @Nullable String firstUnknown;

    Decoder(String name, Recogniser recogniser, DecodedOutput output) {
        this.name = name;
        this.recogniser = recogniser;
        this.output = output;
    }

    void read(InputStream source) throws IOException {
        InputStream in = new BufferedInputStream(source, 1 << 16);
        byte[] head = peek(in);
        if (startsWith(head, 0x1f, 0x8b, 0x08)) {
            in = new BufferedInputStream(new GZIPInputStream(in), 1 << 16);
            head = peek(in);
        }
        if (isArchive(head) && !recogniser.isTold()) {
            output.complain(name + ": it is compressed, and not by gzip; unpack it first");
        } else if (CaptureReader.isCapture(head)) {
            readCapture(CaptureReader.open(in, name));
        } else if (isBinary(head)) {
            readBinary(in);
        } else {
            readText(InputText.reader(in));
        }
    }

    /** A log may have a stray NUL after a crash, and letters that can't be read; structures have many small bytes. */
    private static boolean isBinary(byte[] head) throws IOException {
        StringWriter text = new StringWriter();
        InputText.reader(new ByteArrayInputStream(head)).transferTo(text);
        int controls = 0;
        int unread = 0;
        for (int i = 0; i < text.getBuffer().length(); i++) {
            char c = text.getBuffer().charAt(i);
            controls += c < ' ' && "\t\n\r\f\033".indexOf(c) < 0 ? 1 : 0;
            unread += c == InputText.REPLACEMENT ? 1 : 0;
        }
        boolean lines = controls == 0 && text.getBuffer().indexOf("\n") >= 0;
        return !lines && (controls + unread) * 5 > text.getBuffer().length();
    }

    /** The start of the input: as much as is at hand, so that a log that is still growing is not held up. */
    private static byte[] peek(InputStream in) throws IOException {
        in.mark(2 * SNIFFED);
        int first = in.readNBytes(CaptureReader.MAGIC_LENGTH).length;
        int length = first + Math.min(SNIFFED, in.available());
        in.reset();
        byte[] head = in.readNBytes(length);
        in.reset();
        return head;
    }

    private static boolean startsWith(byte[] head, int... magic) {
        for (int i = 0; i < magic.length; i++) {
            if (i >= head.length || head[i] != (byte) magic[i]) {
                return false;
            }
        }
        return true;
    }

    /** Whether it is packed by xz, zstd, bzip2 or zip. */
    private static boolean isArchive(byte[] head) {
        return startsWith(head, 0xfd, '7', 'z', 'X', 'Z')
                || startsWith(head, 0x28, 0xb5, 0x2f, 0xfd)
                || startsWith(head, 'B', 'Z', 'h')
                || startsWith(head, 'P', 'K', 3, 4);
    }

    void readText(Reader text) throws IOException {
        LogLines lines = new LogLines(text);
        Announcements announcements = new Announcements();
        DumpAssembler dumps = new DumpAssembler(recogniser, backlog, announcements);
        HealthReports health = new HealthReports(backlog);
        Messages messages = new Messages(backlog, retellings);
        IndexedWords indexed = new IndexedWords();
        long last = 0;
        for (String line = lines.next(); line != null; line = lines.next()) {
            last = line.isBlank() ? last : lines.number();
            if (recogniser.isTold()) {
                dumps.read(indexed.asRows(line), lines.number());
            } else if (!health.read(line, lines.number())) {
                messages.read(line, lines.number());
                dumps.read(indexed.asRows(line), lines.number());
            }
            backlog.drain(lines.number());
            retellings.release(backlog.horizon(lines.number()));
        }
        backlog.drain(Long.MAX_VALUE);
        retellings.release(Long.MAX_VALUE);
        if (!sawAny || announcements.isWaiting(last, LAST_LINES)) {
            announcements.reportBrokenPromise(this);
        }
    }

    /** Raw bytes must be known from their start, for in any other file some bytes look like a CQE. */
    private void readBinary(InputStream in) throws IOException {
        unit = "";
        OpenDumps dumps = new OpenDumps(backlog);
        Dump dump = new Dump(recogniser, 1, new RowPrefix(""), HexRow.STREAM);
        dumps.add(dump);
        for (byte[] bytes = in.readNBytes(Cqe.SIZE); bytes.length > 0; bytes = in.readNBytes(Cqe.SIZE)) {
            dump = dumps.append(dump, HexFormat.of().formatHex(bytes), 1);
            backlog.drain(1);
            if (firstUnknown != null && !sawAny && !recogniser.isTold()) {
                return;
            }
        }
        backlog.drain(Long.MAX_VALUE);
    }

    private void readCapture(CaptureReader capture) throws IOException {
        unit = "frame";
        Shape ethernet = new FrameShape(recogniser.isTold());
        Shape infiniband = new InfinibandShape();
        for (CapturedFrame frame = capture.next(); frame != null; frame = capture.next()) {
            Shape shape = frame.link() == LinkLayer.ETHERNET ? ethernet : infiniband;
            Bytes bytes = frame.bytes();
            int needs = shape.needs(bytes, null);
            Decoded decoded = needs > bytes.length() ? null : shape.decode(bytes, null);
            if (decoded != null) {
                decoded(frame.number(), decoded);
            } else if (needs > bytes.length() && frame.missing() > 0) {
                problem(frame.number(), Dump.cutOff("frame", bytes.length(), needs) + "; capture with tcpdump -s 0");
            } else if (needs > bytes.length()) {
                problem(frame.number(), Dump.cutOff("frame", bytes.length(), needs));
            }
        }
    }

    @Override
    public void decoded(long line, Decoded decoded) throws IOException {
        sawAny = true;
        output.print(name, unit, line, decoded);
    }

    @Override
    public void problem(long line, String message) {
        sawAny = true;
        output.complain(place(line) + ": " + message);
    }

    @Override
    public void unknown(long line, int bytes) {
        if (firstUnknown == null) {
            firstUnknown = place(line) + ": these " + bytes
                    + " bytes have no known shape; if they are whole, name their layout with --as"
                    + (unit.isEmpty() ? ", and if they are text, save the file as UTF-8" : "");
        }
    }

    private String place(long line) {
        return name + (unit.equals("line") ? ":" + line : unit.isEmpty() ? "" : ": " + unit + " " + line);
    }

    /** Why nothing came of the input. */
    String excuse() {
        if (firstUnknown != null) {
            return firstUnknown;
        }
        if (unit.equals("frame")) {
            return name + ": the capture has no RoCE packet; --as frame shows the other frames";
        }
        return name
                + (recogniser.isTold()
                        ? ": there is no hex in it"
                        : ": found no CQE, WQE, command, health report, PCI listing or RoCE frame, "
                                + "and no line that tells of a failure");
    }

    boolean sawHex() {
        return sawAny || firstUnknown != null;
    }
}
