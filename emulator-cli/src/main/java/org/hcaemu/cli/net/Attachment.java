package org.hcaemu.cli.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Steppable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.EncodingSink;
import org.hcaemu.wire.WirePort;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/**
 * A port of the fabric that leads out of the process. Frames cross two bounded rings between the device's thread, which
 * never waits, and threads that do. A frame for which the outgoing ring has no room is dropped.
 */
public final class Attachment extends EncodingSink implements WirePort, Steppable, AutoCloseable {
    /** What {@link #open} takes, for the help of an option. */
    public static final String FORMS = "tap:NAME, stream-listen:ADDRESS, stream-connect:ADDRESS or dgram:LOCAL,REMOTE";

    private static final int RING_BYTES = 8 << 20;
    private static final int FRAME_MESSAGE = 1;
    private static final int FRAMES_PER_STEP = 64;
    private static final long FULL_RING_PAUSE_NANOS = 200_000;

    private final FrameTransport transport;
    private final Trace trace;
    private final Runnable wake;
    private final Consumer<String> log;
    private final RingBuffer incoming = ring();
    private final RingBuffer outgoing = ring();

    private final MessageHandler arrival = (type, buffer, offset, length) -> arrive(buffer, offset, length);
    private final Thread sender = new Thread(this::sendAll, "hcaemu-net-send");
    private final Thread receiver = new Thread(this::receiveAll, "hcaemu-net-receive");
    private @Nullable WireSink cable;
    private volatile boolean closed;

    private Attachment(FrameTransport transport, Trace trace, Runnable wake, Consumer<String> log) {
        this.transport = transport;
        this.trace = trace;
        this.wake = wake;
        this.log = log;
    }

    /**
     * Opens one of the {@link #FORMS}; the caller attaches the result to a fabric, and steps it.
     *
     * @param trace hears each frame that comes in as one that is sent, so that a capture has both directions
     * @param wake called from another thread when {@link #doWork} has work
     * @param log told, from another thread, of peers that come, go or talk nonsense
     * @throws BadInput if the text is wrong, or what it names cannot be opened
     */
    public static Attachment open(String spec, Trace trace, Runnable wake, Consumer<String> log) {
        if (trace.link() != LinkLayer.ETHERNET) {
            throw new BadInput("--attach joins an Ethernet network, so it can't go with --link infiniband");
        }
        Consumer<String> named = message -> log.accept(spec + ": " + message);
        Attachment attachment;
        try {
            attachment = new Attachment(transport(spec.strip(), named), trace.from(spec), wake, named);
        } catch (IOException | IllegalArgumentException e) {
            throw new BadInput("cannot attach " + spec + ": " + e.getMessage(), e);
        }
        for (Thread thread : List.of(attachment.sender, attachment.receiver)) {
            thread.setDaemon(true);
            thread.start();
        }
        return attachment;
    }

    private static FrameTransport transport(String spec, Consumer<String> log) throws IOException {
        String[] words = spec.split(":", 2);
        String place = words.length == 2 ? words[1] : "";
        return switch (place.isEmpty() ? "" : words[0].toLowerCase(Locale.ROOT)) {
            case "tap" -> TapTransport.open(place);
            case "stream-listen" -> StreamTransport.listen(SocketAddresses.parse(place), log);
            case "stream-connect" -> StreamTransport.connect(SocketAddresses.parse(place), log);
            case "dgram" -> DatagramTransport.open(place);
            default -> throw new IllegalArgumentException("expected " + FORMS);
        };
    }

    private static RingBuffer ring() {
        int size = RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH;
        return new OneToOneRingBuffer(new UnsafeBuffer(ByteBuffer.allocateDirect(size)));
    }

    @Override
    public void plug(WireSink cable) {
        this.cable = cable;
    }

    /** Neither framing can tell the far end of a carrier; a link that is down drops the frames itself. */
    @Override
    public void carrier(boolean up) {}

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        if (length <= FrameTransport.MAX_FRAME && outgoing.write(FRAME_MESSAGE, buffer, offset, length)) {
            LockSupport.unpark(sender);
        } else if (trace.wants(Topic.FAULT)) {
            trace.emit(new FrameFaulted(
                    FrameFaulted.Fate.QUEUE_FULL, true, Bytes.copyOf(buffer, offset, length), trace.link()));
        }
    }

    @Override
    public int doWork() {
        int frames = incoming.read(arrival, FRAMES_PER_STEP);
        // A read that meets the ring's end returns early, and that must not look like being idle.
        return frames == 0 && incoming.size() > 0 ? incoming.read(arrival, FRAMES_PER_STEP) : frames;
    }

    @Override
    public long nextDeadline() {
        return NEVER;
    }

    private void arrive(DirectBuffer buffer, int offset, int length) {
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameSent(Bytes.copyOf(buffer, offset, length)));
        }
        if (cable != null) {
            cable.frame(buffer, offset, length);
        }
    }

    private void receiveAll() {
        ByteBuffer frame = ByteBuffer.allocateDirect(FrameTransport.MAX_FRAME);
        UnsafeBuffer view = new UnsafeBuffer(frame);
        try {
            while (!closed) {
                transport.receive(frame.clear());
                if (frame.position() > 0) {
                    while (!incoming.write(FRAME_MESSAGE, view, 0, frame.position()) && !closed) {
                        LockSupport.parkNanos(FULL_RING_PAUSE_NANOS);
                    }
                    wake.run();
                }
            }
        } catch (IOException e) {
            if (!closed) {
                log.accept("no more frames can come: " + e.getMessage());
            }
        }
    }

    private void sendAll() {
        ByteBuffer frame = ByteBuffer.allocateDirect(FrameTransport.MAX_FRAME);
        MessageHandler send = (type, buffer, offset, length) -> {
            buffer.getBytes(offset, frame.clear(), length);
            transport.send(frame.flip());
        };
        while (!closed) {
            if (outgoing.read(send, FRAMES_PER_STEP) == 0 && outgoing.size() == 0) {
                LockSupport.park(this);
            }
        }
    }

    /** Ends the threads, and removes a Unix socket that was made. Any thread may call this, also more than once. */
    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(sender);
        CloseHelper.close(e -> log.accept("cannot close: " + e.getMessage()), transport);
    }
}
