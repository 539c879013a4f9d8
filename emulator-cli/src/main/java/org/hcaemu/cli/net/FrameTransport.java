package org.hcaemu.cli.net;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A way in and out of the process for whole frames. One thread receives and another sends; both may block. */
interface FrameTransport extends Closeable {
    /** The longest frame, as in QEMU: 64 KiB and room for headers. */
    int MAX_FRAME = 68 << 10;

    /**
     * Waits for a frame and puts it into an empty direct buffer of {@link #MAX_FRAME} bytes, which may also stay empty.
     *
     * @throws IOException if no frame will come again, as after {@link #close}
     */
    void receive(ByteBuffer frame) throws IOException;

    /** Sends what remains of a direct buffer. If nobody can take the frame it is lost, as on a cable. */
    void send(ByteBuffer frame);
}
