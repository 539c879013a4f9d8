package org.hcaemu.cli.serve.qtest;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.serve.port.Accesses;
import org.hcaemu.trace.Bytes;
import org.hcaemu.wire.EncodingSink;

/** Answers requests, one a line, until its input ends. */
public final class QtestPort {
    /** Bytes that are encoded at a time: whole groups of base64. */
    private static final int PIECE = 3 << 12;

    private static final long END_OF_TIME = 1L << 62;
    private static final long ANY = -1;
    private static final long LAST_PORT = 0xffff;
    private static final HexFormat HEX = HexFormat.of();

    /** A text, and any bytes that follow it. */
    private record Reply(String text, DirectBuffer data, Function<byte[], String> encoding) {
        Reply(String text) {
            this(text, new UnsafeBuffer(), HEX::formatHex);
        }
    }

    private final QtestMachine machine;
    private final PrintWriter out;

    public QtestPort(QtestMachine machine, PrintWriter out) {
        this.machine = machine;
        this.out = out;
    }

    /** Replies are flushed whenever the input pauses, so a driver may wait for each or send many ahead. */
    public void serve(Reader in) throws IOException {
        char[] chunk = new char[1 << 16];
        RequestLine line = null;
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            for (int i = 0; i < count; i++) {
                line = line == null ? new RequestLine() : line;
                if (chunk[i] == '\n') {
                    answer(line);
                    line = null;
                } else {
                    line.add(chunk[i]);
                }
            }
            if (out.checkError()) {
                return;
            }
        }
        if (line != null) {
            answer(line);
        }
        out.flush();
    }

    private void answer(RequestLine request) {
        request.endWord();
        Reply reply;
        try {
            reply = execute(request);
        } catch (BadRequest refusal) {
            reply = new Reply("FAIL " + refusal.getMessage());
        }
        machine.runUntilIdle();
        out.write(reply.text());
        for (int done = 0; done < reply.data().capacity(); done += PIECE) {
            byte[] piece = new byte[Math.min(PIECE, reply.data().capacity() - done)];
            reply.data().getBytes(done, piece);
            out.write(reply.encoding().apply(piece));
        }
        out.write('\n');
    }

    private void send(String line) {
        out.write(line);
        out.write('\n');
    }

    private Reply execute(RequestLine request) throws BadRequest {
        return switch (request.verb()) {
            case "readb", "readw", "readl", "readq" -> new Reply(load(request.takes("ADDR")));
            case "inb", "inw", "inl" ->
                new Reply("OK 0x%04x".formatted(machine.host().pci.in(port(request.takes("PORT")), width(request))));
            case "read" -> new Reply("OK 0x", read(request), HEX::formatHex);
            case "b64read" -> new Reply("OK ", read(request), Base64.getEncoder()::encodeToString);
            case "clock_step" -> new Reply(step(request));
            case "clock_set" -> new Reply(setClock(request.takes("NS")));
            case "endianness" -> {
                request.takes();
                yield new Reply("OK little");
            }
            default -> {
                perform(request);
                yield new Reply("OK");
            }
        };
    }

    private void perform(RequestLine request) throws BadRequest {
        switch (request.verb()) {
            case "writeb", "writew", "writel", "writeq" -> store(request.takes("ADDR", "VALUE"));
            case "write" -> write(request.takes("ADDR", "SIZE", "0xBYTES"));
            case "b64write" -> write(request.takes("ADDR", "SIZE", "BASE64"));
            case "memset" -> fill(request.takes("ADDR", "SIZE", "BYTE"));
            case "outb", "outw", "outl" ->
                machine.host().pci.out(port(request.takes("PORT", "VALUE")), width(request), (int) value(request));
            case "irq_intercept_in" ->
                interceptInterrupts(machine.host(request.takes("HOST").word(1)));
            default -> performAddition(request);
        }
    }

    /** The requests that QEMU does not have. */
    private void performAddition(RequestLine request) throws BadRequest {
        switch (request.verb()) {
            case "select" -> machine.select(request.takes("HOST").word(1));
            case "peer_add" -> {
                request.takes();
                machine.addPeer();
            }
            case "fault", "fault_chance", "fault_clear", "link_delay", "link_up" ->
                LinkRequests.perform(request, machine.link());
            case "frame_in" -> receive(request.takes("0xBYTES"));
            case "frame_intercept" -> {
                request.takes();
                machine.host().machine.port().plug(new FrameLines(machine.mark(machine.host())));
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

    private static long value(RequestLine request) throws BadRequest {
        return request.number(2, ANY >>> (Long.SIZE - width(request) * Byte.SIZE));
    }

    private static int port(RequestLine request) throws BadRequest {
        return (int) request.number(1, LAST_PORT);
    }

    private String load(RequestLine request) throws BadRequest {
        int width = width(request);
        return "OK 0x" + HEX.toHexDigits(Accesses.load(machine.host().read(request.number(1, ANY), width), 0, width));
    }

    private void store(RequestLine request) throws BadRequest {
        int width = width(request);
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[width]);
        Accesses.store(bytes, 0, width, value(request));
        machine.host().write(request.number(1, ANY), bytes);
    }

    private static int size(RequestLine request) throws BadRequest {
        return (int) request.number(2, RequestLine.MAX_TRANSFER);
    }

    private DirectBuffer read(RequestLine request) throws BadRequest {
        return machine.host().read(request.takes("ADDR", "SIZE").number(1, ANY), size(request));
    }

    /** Data that is short is followed by zeros, as in QEMU. */
    private void write(RequestLine request) throws BadRequest {
        int size = size(request);
        Payload data = request.payload();
        if (data.length() > size) {
            throw new BadRequest("SIZE is " + size + ", but the data has " + data.length() + " bytes");
        }
        machine.host().write(request.number(1, ANY), new UnsafeBuffer(data.bytes()));
    }

    private void fill(RequestLine request) throws BadRequest {
        machine.host().fill(request.number(1, ANY), size(request), (byte) request.number(3, 0xff));
    }

    private String step(RequestLine request) throws BadRequest {
        if (request.hasArguments()) {
            machine.step(request.takes("NS").number(1, END_OF_TIME - machine.now()));
        } else if (machine.nextDeadline() > END_OF_TIME) {
            throw new BadRequest("no timer is running, so there is no deadline to step to");
        } else {
            machine.step(Math.max(0, machine.nextDeadline() - machine.now()));
        }
        return "OK " + machine.now();
    }

    /** QEMU's refusal to go back names the time, and no reason. */
    private String setClock(RequestLine request) throws BadRequest {
        long time = request.number(1, END_OF_TIME);
        if (time < machine.now()) {
            throw new BadRequest(Long.toString(machine.now()));
        }
        machine.step(time - machine.now());
        return "OK " + machine.now();
    }

    private void interceptInterrupts(QtestHost host) {
        String mark = machine.mark(host);
        host.machine.interruptsTo(vector -> send("IRQ raise " + vector + mark));
    }

    private void receive(RequestLine request) throws BadRequest {
        Payload frame = request.payload();
        if (frame.length() > RequestLine.MAX_FRAME) {
            throw new BadRequest("a frame has at most " + RequestLine.MAX_FRAME + " bytes");
        }
        int length = (int) frame.length();
        machine.host().machine.port().frame(new UnsafeBuffer(frame.bytes(), 0, length), 0, length);
    }

    /** The cable of an intercepted port. */
    private final class FrameLines extends EncodingSink {
        private final String mark;

        FrameLines(String mark) {
            this.mark = mark;
        }

        @Override
        public void frame(DirectBuffer buffer, int offset, int length) {
            send("FRAME 0x" + Bytes.copyOf(buffer, offset, length) + mark);
        }
    }
}
