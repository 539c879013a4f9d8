package org.hcaemu.cli.net;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of one kind of capture file. */
interface CaptureFormat {
    /** The next frame, or null at the end. */
    @Nullable
    CapturedFrame next() throws IOException;
}
