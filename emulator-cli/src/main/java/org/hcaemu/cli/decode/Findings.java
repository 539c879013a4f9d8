package org.hcaemu.cli.decode;

import java.io.IOException;

/** Where the decoder's results go. */
interface Findings {
    void decoded(long line, Decoded decoded) throws IOException;

    /** A dump that can't be decoded without guessing. */
    void problem(long line, String message);

    /** Hex of no known shape, which matters only if nothing else is found. */
    void unknown(long line, int bytes);
}
