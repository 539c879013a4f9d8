package org.hcaemu.cli.serve.qtest;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.util.HexFormat;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.serve.port.Accesses;
import org.hcaemu.trace.Bytes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.RoceCodec;
import org.hcaemu.wire.WireSink;

/** Answers requests, one a line, until its input ends. */
public final class QtestPort {
    /** The most bytes in one read, write or memset. */
    private static final int MAX_TRANSFER = 16 << 20;

    private static final int MAX_LINE = 2 * MAX_TRANSFER + 1024;
    private static final int MAX_FRAME = 65535;
    private static final long END_OF_TIME = 1L << 62;
    private static final long ANY = -1;
    private static final HexFormat HEX = HexFormat.of();

    private final QtestMachine machine;
    private final PrintWriter out;

    public QtestPort(QtestMachine machine, PrintWriter out) {
        this.machine = machine;
        this.out = out;
    }

    /**
     * Replies are flushed whenever the input pauses, so a driver may wait for each or send many ahead. Returns whether
     * there was any input.
     */
    public boolean serve(Reader in) throws IOException {
        boolean heard = false;
        char[] chunk = new char[1 << 16];
        StringBuilder line = new StringBuilder();
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            heard = true;
            int start = 0;
            for (int end = 0; end <= count; end++) {
                if (end == count || chunk[end] == '\n') {
                    line.append(chunk, start, Math.min(end - start, MAX_LINE + 1 - line.length()));
                    start = end + 1;
                    if (end < count) {
                        answer(line);
                    }
                }
            }
            if (out.checkError()) {
                return true;
            }
        }
        if (!line.isEmpty()) {
            answer(line);
        }
        out.flush();
        return heard;
    }

    private void answer(StringBuilder line) {
        String reply;
        try {
            if (line.length() > MAX_LINE) {
                throw new BadRequest("the line is longer than " + MAX_LINE + " characters");
            }
            reply = execute(new RequestLine(line.toString()));
        } catch (BadRequest refusal) {
            reply = "FAIL " + refusal.getMessage();
        }
        line.setLength(0);
        machine.runUntilIdle();
        send(reply);
    }

    private void send(String line) {
        out.write(line);
        out.write('\n');
    }

    private String execute(RequestLine request) throws BadRequest {
        return switch (request.verb()) {
            case "readb", "readw", "readl", "readq" -> load(request.takes("ADDR"));
            case "read" -> read(request.takes("ADDR", "SIZE"));
            case "clock_step" -> step(request.takes("NS"));
            default -> {
                perform(request);
                yield "OK";
            }
        };
    }

    private void perform(RequestLine request) throws BadRequest {
        switch (request.verb()) {
            case "writeb", "writew", "writel", "writeq" -> store(request.takes("ADDR", "VALUE"));
            case "write" -> write(request.takes("ADDR", "SIZE", "0xBYTES"));
            case "memset" -> fill(request.takes("ADDR", "SIZE", "BYTE"));
            case "irq_intercept_in" -> interceptInterrupts(request.takes(QtestMachine.NAME));
            case "frame_in" -> receive(request.takes("0xBYTES"));
            case "frame_intercept" -> {
                request.takes();
                machine.port().plug(new FrameLines());
            }
            case "reset" -> {
                request.takes();
                machine.reset();
            }
            default -> throw new BadRequest("unknown request " + RequestLine.quote(request.verb()));
        }
    }

    /** The last letter of a verb is the width of its access. */
    private static int width(RequestLine request) {
        return 1 << "bwlq".indexOf(request.verb().charAt(request.verb().length() - 1));
    }

    private String load(RequestLine request) throws BadRequest {
        int width = width(request);
        return "OK 0x" + HEX.toHexDigits(Accesses.load(machine.read(request.number(1, ANY), width), 0, width));
    }

    private void store(RequestLine request) throws BadRequest {
        int width = width(request);
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[width]);
        Accesses.store(bytes, 0, width, request.number(2, ANY >>> (Long.SIZE - width * Byte.SIZE)));
        machine.write(request.number(1, ANY), bytes);
    }

    private static int size(RequestLine request) throws BadRequest {
        return (int) request.number(2, MAX_TRANSFER);
    }

    private String read(RequestLine request) throws BadRequest {
        return "OK 0x"
                + HEX.formatHex(
                        machine.read(request.number(1, ANY), size(request)).byteArray());
    }

    private void write(RequestLine request) throws BadRequest {
        int size = size(request);
        byte[] bytes = request.bytes(3);
        if (bytes.length != size) {
            throw new BadRequest("SIZE is " + size + ", but the data has " + bytes.length + " bytes");
        }
        machine.write(request.number(1, ANY), new UnsafeBuffer(bytes));
    }

    private void fill(RequestLine request) throws BadRequest {
        machine.fill(request.number(1, ANY), size(request), (byte) request.number(3, 0xff));
    }

    private String step(RequestLine request) throws BadRequest {
        machine.step(request.number(1, END_OF_TIME - machine.now()));
        return "OK " + machine.now();
    }

    private void interceptInterrupts(RequestLine request) throws BadRequest {
        if (!request.word(1).equals(QtestMachine.NAME)) {
            throw new BadRequest(
                    "there is no device " + RequestLine.quote(request.word(1)) + ", only " + QtestMachine.NAME);
        }
        machine.interruptsTo(vector -> send("IRQ raise " + vector));
    }

    private void receive(RequestLine request) throws BadRequest {
        byte[] frame = request.bytes(1);
        if (frame.length > MAX_FRAME) {
            throw new BadRequest("a frame has at most " + MAX_FRAME + " bytes");
        }
        machine.port().frame(new UnsafeBuffer(frame), 0, frame.length);
    }

    /** The cable of an intercepted port. */
    private final class FrameLines implements WireSink {
        private final RoceCodec codec = new RoceCodec();

        @Override
        public void packet(Packet packet) {
            UnsafeBuffer frame = new UnsafeBuffer(new byte[RoceCodec.frameLength(packet)]);
            frame(frame, 0, codec.encode(packet, frame, 0));
        }

        @Override
        public void frame(DirectBuffer buffer, int offset, int length) {
            send("FRAME 0x" + Bytes.copyOf(buffer, offset, length));
        }
    }
}
