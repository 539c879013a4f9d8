package org.hcaemu.cli.decode;

import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** A kind of dump: how to know it, how long it is, and what it says. */
interface Shape {
    /** How well bytes fit a shape, from worst to best. */
    enum Fit {
        NONE,
        /** Nothing speaks against it, but other data could look the same. */
        POSSIBLE,
        /** Good enough to pick it out of a log, unless another shape or word order is certain. */
        LIKELY,
        CERTAIN
    }

    /** The most bytes of one dump. */
    int LARGEST = 1 << 20;

    /** What it is called in a message, as in "the CQE is cut off". */
    String name();

    /** Judges the start of a dump, which may be followed by more of it or by the next one. */
    Fit fit(Bytes start, @Nullable Announcement announcement);

    /** The bytes that this dump must have, as far as those at hand tell. */
    int needs(Bytes start, @Nullable Announcement announcement);

    /** The bytes after which this dump is over, even if rows go on. */
    default int limit(Bytes start, @Nullable Announcement announcement) {
        return needs(start, announcement);
    }

    /** Decodes a dump that has what it needs. It returns null if the dump turns out to be of no interest. */
    @Nullable
    Decoded decode(Bytes bytes, @Nullable Announcement announcement);
}
