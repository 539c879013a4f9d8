package org.hcaemu.device.memory;

import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.device.engine.BusMaster;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PayloadWritten;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.WqeAnnounced;

/**
 * Moves data to and from host memory through keys. Keys are checked at each access, as one can be invalidated in the
 * middle of a message. An access of no bytes checks nothing. Each refusal goes to the trace.
 */
public final class KeyedMemory {
    private final BusMaster memory;
    private final Trace trace;
    private final Mkeys keys;
    private final Translator translator;

    public KeyedMemory(Engine engine, Mkeys keys) {
        memory = engine.memory();
        trace = engine.trace();
        this.keys = keys;
        translator = new Translator(keys);
    }

    /** Checks a whole range against its key, and moves nothing. */
    public KeyFault check(KeyUser user, KeyAccess access, int key, long address, long length) {
        KeyFault fault = length == 0 ? KeyFault.NONE : translator.translate(user, key, address, length, access);
        return fault == KeyFault.NONE ? fault : refuse(user, access, key, address, length, fault);
    }

    public KeyFault read(
            KeyUser user, KeyAccess access, int key, long address, MutableDirectBuffer to, int offset, int length) {
        for (int done = 0; done < length; done += (int) translator.contiguous) {
            KeyFault fault = translator.translate(user, key, address + done, length - done, access);
            int step = (int) translator.contiguous;
            if (fault == KeyFault.NONE && translator.nowhere) {
                to.setMemory(offset + done, step, (byte) 0);
            } else if (fault == KeyFault.NONE && !memory.read(translator.address, to, offset + done, step)) {
                fault = KeyFault.UNMAPPED;
            }
            if (fault != KeyFault.NONE) {
                return refuse(user, access, key, address, length, fault);
            }
        }
        return KeyFault.NONE;
    }

    /** As {@link #check}, without a word to the trace. */
    public boolean allows(KeyUser user, KeyAccess access, int key, long address, long length) {
        return length == 0 || translator.translate(user, key, address, length, access) == KeyFault.NONE;
    }

    /** Wraps {@code view} around the bytes: in place if they lie in one piece, else copied to {@code spare}. */
    public KeyFault view(
            KeyUser user,
            KeyAccess access,
            int key,
            long address,
            int length,
            DirectBuffer view,
            MutableDirectBuffer spare) {
        if (length > 0
                && translator.translate(user, key, address, length, access) == KeyFault.NONE
                && translator.contiguous == length
                && !translator.nowhere
                && memory.view(translator.address, length, view)) {
            return KeyFault.NONE;
        }
        view.wrap(spare, 0, length);
        return read(user, access, key, address, spare, 0, length);
    }

    public KeyFault write(
            KeyUser user, KeyAccess access, int key, long address, DirectBuffer from, int offset, int length) {
        for (int done = 0; done < length; done += (int) translator.contiguous) {
            KeyFault fault = translator.translate(user, key, address + done, length - done, access);
            if (fault == KeyFault.NONE && !translator.nowhere && !store(from, offset + done)) {
                fault = KeyFault.UNMAPPED;
            }
            if (fault != KeyFault.NONE) {
                return refuse(user, access, key, address, length, fault);
            }
        }
        return KeyFault.NONE;
    }

    /** Programs poll the last byte of an RDMA WRITE, so it must not be seen before the others. */
    private boolean store(DirectBuffer from, int offset) {
        int length = (int) translator.contiguous;
        if (trace.wants(Topic.PAYLOAD)) {
            trace.emit(new PayloadWritten(translator.address, length));
        }
        return memory.publish(translator.address, from, offset, length);
    }

    /** Adds the host memory of a range to a list, up to a limit of pieces, and as far as it can be translated. */
    void locate(KeyUser user, int key, long address, long length, List<WqeAnnounced.Span> spans, int limit) {
        for (long done = 0; done < length && spans.size() < limit; done += translator.contiguous) {
            KeyFault fault = translator.translate(user, key, address + done, length - done, KeyAccess.LOCAL_READ);
            if (fault != KeyFault.NONE || translator.nowhere) {
                return;
            }
            spans.add(new WqeAnnounced.Span(translator.address, (int) Math.min(translator.contiguous, 1 << 30)));
        }
    }

    private KeyFault refuse(KeyUser user, KeyAccess access, int key, long address, long length, KeyFault fault) {
        if (trace.wants(Topic.FAULT)) {
            Mkey mkey = keys.find(key);
            Bytes context =
                    mkey == null ? Bytes.copyOf(new byte[0]) : Bytes.copyOf(mkey.context.buffer(), 0, MkeyContext.SIZE);
            int swappedKey = Integer.reverseBytes(key);
            Mkey swapped = keys.find(swappedKey);
            boolean exists = swappedKey != key && swapped != null && swapped.variant == MemoryKey.variantIn(swappedKey);
            trace.emit(new KeyRefused(
                    user.kind(), user.number(), user.pd(), key, address, length, access, fault, context, exists));
        }
        return fault;
    }
}
