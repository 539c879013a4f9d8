package org.hcaemu.bus;

import java.lang.invoke.VarHandle;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.UnsafeApi;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Copies to and from memory outside the heap, which another processor may be using. Each aligned word of 2, 4 or 8
 * bytes there is loaded or stored in one access, and the last byte is stored last.
 *
 * <p>{@code Unsafe.copyMemory} promises whole words only if both addresses and the length are multiples of 8. Otherwise
 * it is a {@code memmove}, which promises nothing.
 */
@Internal
public final class WholeWords {
    private static final int WORD = Long.BYTES;
    private static final long BASE = BufferUtil.ARRAY_BASE_OFFSET;

    /** Where bytes change their alignment, out of anybody's sight. */
    private byte[] staging = {};

    /** The size of the largest aligned word that lies within a range and ends with it. */
    static int lastWord(long address, int length) {
        return widestWord(address + length, length);
    }

    private static int widestWord(long boundary, int limit) {
        return Math.min(Integer.lowestOneBit((int) boundary | WORD), Integer.highestOneBit(limit));
    }

    public void copy(DirectBuffer from, int fromIndex, MutableDirectBuffer to, int toIndex, int length) {
        from.boundsCheck(fromIndex, length);
        to.checkLimit(toIndex + length);
        to.boundsCheck(toIndex, length);
        byte[] fromArray = from.byteArray();
        byte[] toArray = to.byteArray();
        long source = from.addressOffset() + fromIndex;
        long target = to.addressOffset() + toIndex;
        if (fromArray != null && toArray != null) {
            move(fromArray, source, toArray, target, length);
        } else if ((source - target) % WORD == 0) {
            copyAlike(fromArray, source, toArray, target, length);
        } else {
            realign(fromArray, source, toArray, target, length);
        }
    }

    /** A word of one side straddles two of the other, so each side that is shared gets a pass of its own. */
    private void realign(byte @Nullable [] from, long source, byte @Nullable [] to, long target, int length) {
        if (staging.length < 2 * (length + WORD)) {
            staging = new byte[2 * (length + WORD)];
        }
        long loaded = source;
        if (from == null) {
            loaded = alignedAs(source, BASE);
            copyAlike(null, source, staging, loaded, length);
        }
        byte[] bytes = from == null ? staging : from;
        if (to == null) {
            long aligned = alignedAs(target, BASE + length + WORD);
            move(bytes, loaded, staging, aligned, length);
            copyAlike(staging, aligned, null, target, length);
        } else {
            move(bytes, loaded, to, target, length);
        }
    }

    private static long alignedAs(long model, long least) {
        return least + ((model - least) & (WORD - 1));
    }

    /** Copies between addresses that are equal modulo 8. */
    private static void copyAlike(byte @Nullable [] from, long source, byte @Nullable [] to, long target, int length) {
        int last = length - lastWord(target, length);
        for (int done = 0; done < last; ) {
            int word = widestWord(target + done, last - done);
            int step = word == WORD ? (last - done) & -WORD : word;
            move(from, source + done, to, target + done, step);
            done += step;
        }
        VarHandle.releaseFence();
        move(from, source + last, to, target + last, length - last);
    }

    private static void move(byte @Nullable [] from, long source, byte @Nullable [] to, long target, int length) {
        switch (length) {
            case Byte.BYTES -> UnsafeApi.putByte(to, target, UnsafeApi.getByte(from, source));
            case Short.BYTES -> UnsafeApi.putShort(to, target, UnsafeApi.getShort(from, source));
            case Integer.BYTES -> UnsafeApi.putInt(to, target, UnsafeApi.getInt(from, source));
            case Long.BYTES -> UnsafeApi.putLong(to, target, UnsafeApi.getLong(from, source));
            default -> UnsafeApi.copyMemory(from, source, to, target, length);
        }
    }
}
