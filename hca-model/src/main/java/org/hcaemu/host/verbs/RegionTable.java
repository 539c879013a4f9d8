package org.hcaemu.host.verbs;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.mkey.MemoryKey;

/** A device's keys by their index, for the driver's own copies out of CQEs. It also deals the variant bytes. */
final class RegionTable {
    private static final int VARIANTS = 256;

    private final Int2ObjectHashMap<Region> byIndex = new Int2ObjectHashMap<>();
    private final MemoryKey key = new MemoryKey().allocate();
    private int variant;

    /** Keys that follow each other differ in their variant, so that a stale one fails even if its index is in use. */
    int nextVariant() {
        variant = (variant + 1) % VARIANTS;
        return variant;
    }

    int keyOf(int index, int keyVariant) {
        return key.index(index).variant(keyVariant % VARIANTS).buffer().getInt(0, ByteOrder.BIG_ENDIAN);
    }

    int indexOf(int value) {
        return load(value).index();
    }

    int variantOf(int value) {
        return load(value).variant();
    }

    /** Whether the adapter surely has the key. Handlers run while the command that destroys one is awaited. */
    boolean has(int index) {
        Region region = byIndex.get(index);
        return region != null && !region.isClosing();
    }

    void add(Region region) {
        byIndex.put(indexOf(region.lkey()), region);
    }

    void remove(Region region) {
        byIndex.remove(indexOf(region.lkey()));
    }

    /** Gives the CQE of a signature error to its region, unless that has been closed. */
    void onSignatureError(Cqe cqe) {
        SignatureErrorCqe error = new SignatureErrorCqe().wrap(cqe.buffer(), cqe.offset());
        if (byIndex.get(indexOf(error.mkey())) instanceof SignatureRegion region) {
            region.onError(error);
        }
    }

    /** Writes through a key as the device would, and returns false where the device would refuse. */
    boolean write(int lkey, long address, DirectBuffer from, int index, int length) {
        Region region = byIndex.get(indexOf(lkey));
        return region != null && region.lkey() == lkey && region.write(address - region.address(), from, index, length);
    }

    private MemoryKey load(int value) {
        key.mutableBuffer().putInt(0, value, ByteOrder.BIG_ENDIAN);
        return key;
    }
}
