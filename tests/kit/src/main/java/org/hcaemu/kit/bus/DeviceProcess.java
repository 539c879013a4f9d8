package org.hcaemu.kit.bus;

import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A child process that is talked to in lines. Neither its silence nor its chatter can hold the caller up. */
final class DeviceProcess implements AutoCloseable {
    private static final int MAX_LINE = 1 << 18;
    private static final int KEPT_ERRORS = 400;

    /** A line of output, or why there will be no more. */
    private record Output(String text, boolean isEnd) {}

    private final Process process;
    private final Writer input;
    private final BlockingQueue<Output> output = new ArrayBlockingQueue<>(256);
    private final StringBuilder errors = new StringBuilder();
    private final Thread reader = daemon(this::readOutput);
    private final Thread errorReader = daemon(this::readErrors);
    private final ExecutorService writer = Executors.newSingleThreadExecutor(DeviceProcess::daemon);
    private final Thread atExit = new Thread(this::kill);

    DeviceProcess(String command) throws IOException {
        process = new ProcessBuilder("sh", "-c", command).start();
        input = new BufferedWriter(new OutputStreamWriter(process.getOutputStream(), StandardCharsets.US_ASCII));
        Runtime.getRuntime().addShutdownHook(atExit);
        reader.start();
        errorReader.start();
    }

    /** Never blocks. If the process has closed its input, that shows when a reply is awaited. */
    void send(String lines) {
        writer.execute(() -> {
            try {
                input.write(lines);
                input.flush();
            } catch (IOException closed) {
                // The reader reports how the process ended.
            }
        });
    }

    /** The next line, or null if none comes by this value of {@link System#nanoTime}. */
    @Nullable
    String receive(long deadline) {
        try {
            long left = deadline - System.nanoTime();
            Output next = left <= 0 ? null : output.poll(left, TimeUnit.NANOSECONDS);
            if (next != null && next.isEnd()) {
                throw new DeviceLost("the device " + next.text() + lastWords());
            }
            return next == null ? null : next.text();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DeviceLost("the wait for the device was interrupted");
        }
    }

    @Override
    public void close() {
        try {
            writer.execute(this::closeInput);
            writer.shutdown();
            process.waitFor(1, TimeUnit.SECONDS);
            kill();
            // A signal takes a moment to end a process.
            process.waitFor(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            kill();
            Thread.currentThread().interrupt();
        }
        reader.interrupt();
        Runtime.getRuntime().removeShutdownHook(atExit);
    }

    private void closeInput() {
        try {
            input.close();
        } catch (IOException closed) {
            kill();
        }
    }

    /** Ends the process and all that it has started. */
    private void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private String lastWords() throws InterruptedException {
        if (!process.waitFor(1, TimeUnit.SECONDS)) {
            return "";
        }
        errorReader.join(1000);
        synchronized (errors) {
            String said = errors.toString().strip();
            return " and exited with status " + process.exitValue()
                    + (said.isEmpty() ? "" : "; its standard error ends: " + QtestDevice.printable(said));
        }
    }

    private void readOutput() {
        try {
            output.put(new Output(readLines(), true));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns why it stopped. */
    private String readLines() throws InterruptedException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] chunk = new byte[1 << 16];
        try (InputStream stream = process.getInputStream()) {
            for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
                int start = 0;
                for (int i = 0; i < count; i++) {
                    if (chunk[i] == '\n') {
                        line.write(chunk, start, i - start);
                        output.put(new Output(
                                line.toString(StandardCharsets.ISO_8859_1).strip(), false));
                        line.reset();
                        start = i + 1;
                    }
                }
                line.write(chunk, start, count - start);
                if (line.size() > MAX_LINE) {
                    return "wrote a line of more than " + MAX_LINE + " bytes";
                }
            }
            return "closed its output";
        } catch (IOException e) {
            return "broke its output (" + e.getMessage() + ")";
        }
    }

    private void readErrors() {
        char[] chunk = new char[KEPT_ERRORS];
        try (Reader stream = new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8)) {
            for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
                keep(new String(chunk, 0, count));
            }
        } catch (IOException e) {
            keep(" (" + e.getMessage() + ")");
        }
    }

    private void keep(String text) {
        synchronized (errors) {
            errors.append(text).delete(0, Math.max(0, errors.length() - KEPT_ERRORS));
        }
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "device under test");
        thread.setDaemon(true);
        return thread;
    }
}
