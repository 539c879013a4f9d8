package org.hcaemu.kit.bus;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A program that speaks the qtest protocol. Requests whose reply is only OK go out in batches. */
public final class QtestDevice implements TestedDevice {
    /** Where the protocol puts BAR 0. */
    public static final long BAR = 0x80_0000_0000L;

    private static final HexFormat HEX = HexFormat.of();
    private static final int BATCH_CHARACTERS = 32 << 10;
    private static final int MAX_WRITE = 4096;
    private static final int MAX_KEPT = 1 << 16;
    private static final int MAX_KEPT_BYTES = 64 << 20;
    private static final int QUOTED = 60;

    private final DeviceProcess process;
    private final Duration patience;
    private final List<String> batch = new ArrayList<>();
    private final List<byte[]> frames = new ArrayList<>();
    private final List<Integer> interrupts = new ArrayList<>();
    private int batchCharacters;
    private long frameBytes;

    /** Starts a shell command, which has this long for each reply. */
    public QtestDevice(String command, Duration patience) throws IOException {
        this.patience = patience;
        process = new DeviceProcess(command);
    }

    @Override
    public void reset() {
        ask("reset");
        request("irq_intercept_in hca");
        request("frame_intercept");
        takeFrames();
        takeInterrupts();
    }

    @Override
    public byte[] read(long address, int length) {
        if (length == 0) {
            return new byte[0];
        }
        String request = "read " + hex(address) + " " + length;
        String reply = ask(request);
        byte[] bytes = bytesOf(reply, "OK 0x", request);
        if (bytes.length != length) {
            throw nonsense(request, reply);
        }
        return bytes;
    }

    @Override
    public void write(long address, byte[] bytes) {
        for (int at = 0; at < bytes.length; at += MAX_WRITE) {
            int end = Math.min(bytes.length, at + MAX_WRITE);
            request("write " + hex(address + at) + " " + (end - at) + " 0x" + HEX.formatHex(bytes, at, end));
        }
    }

    @Override
    public int load(int offset) {
        String request = "readl " + hex(BAR + offset);
        String reply = ask(request);
        if (!reply.matches("OK 0x0*[0-9a-fA-F]{1,8}")) {
            throw nonsense(request, reply);
        }
        return Integer.parseUnsignedInt(reply.substring("OK 0x".length()), 16);
    }

    @Override
    public void store(int offset, byte[] bytes) {
        ByteBuffer value = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        switch (bytes.length) {
            case Integer.BYTES ->
                request("writel " + hex(BAR + offset) + " " + hex(Integer.toUnsignedLong(value.getInt())));
            case Long.BYTES -> request("writeq " + hex(BAR + offset) + " " + hex(value.getLong()));
            default -> write(BAR + offset, bytes);
        }
    }

    @Override
    public void pass(long nanos) {
        request("clock_step " + nanos);
    }

    @Override
    public void frameIn(byte[] frame) {
        request("frame_in 0x" + HEX.formatHex(frame));
    }

    @Override
    public List<byte[]> takeFrames() {
        exchange();
        frameBytes = 0;
        return ModelDevice.drain(frames);
    }

    @Override
    public List<Integer> takeInterrupts() {
        exchange();
        return ModelDevice.drain(interrupts);
    }

    @Override
    public void close() {
        process.close();
    }

    private void request(String line) {
        if (batchCharacters + line.length() > BATCH_CHARACTERS) {
            exchange();
        }
        batch.add(line);
        batchCharacters += line.length() + 1;
    }

    private String ask(String line) {
        request(line);
        return exchange();
    }

    /** Sends the batch, and returns the last reply. */
    private String exchange() {
        String reply = "";
        if (!batch.isEmpty()) {
            batchCharacters = 0;
            process.send(String.join("\n", batch) + "\n");
            for (String request : ModelDevice.drain(batch)) {
                reply = replyTo(request);
            }
        }
        return reply;
    }

    private String replyTo(String request) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (frames.size() + interrupts.size() < MAX_KEPT && frameBytes < MAX_KEPT_BYTES) {
            String line = process.receive(deadline);
            if (line == null) {
                throw new DeviceLost(
                        "the device hangs: no reply to " + quoted(request) + " in " + patience.toSeconds() + " s");
            } else if (line.equals("OK") || line.startsWith("OK ")) {
                return line;
            } else if (line.startsWith("FRAME ")) {
                frames.add(bytesOf(line, "FRAME 0x", request));
                frameBytes += line.length();
            } else if (line.matches("IRQ raise [0-9]{1,4}")) {
                interrupts.add(Integer.valueOf(line.substring("IRQ raise ".length())));
            } else if (!line.startsWith("IRQ lower ")) {
                throw nonsense(request, line);
            }
        }
        throw new DeviceLost("the device babbles: frames or interrupts without end after " + quoted(request));
    }

    private static byte[] bytesOf(String line, String prefix, String request) {
        try {
            if (line.startsWith(prefix)) {
                return HEX.parseHex(line, prefix.length(), line.length());
            }
            throw nonsense(request, line);
        } catch (IllegalArgumentException notHex) {
            throw nonsense(request, line);
        }
    }

    private static DeviceLost nonsense(String request, String reply) {
        return new DeviceLost(
                "the device breaks the protocol: it answered " + quoted(request) + " with " + quoted(reply));
    }

    private static String quoted(String line) {
        return "'" + printable(line.length() > QUOTED ? line.substring(0, QUOTED) + "..." : line) + "'";
    }

    /** A device's words go to terminals, XML and YAML, so they keep only printable ASCII. */
    static String printable(String text) {
        return text.replaceAll("\\s+", " ").replaceAll("[^ -~]", "?");
    }

    private static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }
}
