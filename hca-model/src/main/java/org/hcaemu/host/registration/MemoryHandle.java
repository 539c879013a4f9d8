package org.hcaemu.host.registration;

import java.nio.ByteOrder;
import java.util.OptionalInt;
import java.util.zip.CRC32;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.prm.service.PortableKey;
import org.hcaemu.prm.service.PortableKeyFlag;

/**
 * What a portable key stands for: the address of a page, the index of a descriptor, flags of {@link PortableKeyFlag},
 * and perhaps a check value over those three. Each converts to the other without loss.
 */
public record MemoryHandle(long pageAddress, int descriptorIndex, int flags, OptionalInt checkValue) {
    /** Refuses a part that a portable key can't hold, and a wrong check value. */
    public MemoryHandle {
        if (pageAddress % AddressSpace.PAGE_SIZE != 0) {
            throw new IllegalArgumentException("0x" + Long.toHexString(pageAddress) + " is not the start of a page");
        }
        int expected = checkOf(layoutOf(pageAddress, descriptorIndex, flags));
        if (checkValue.orElse(expected) != expected) {
            throw new IllegalArgumentException("the memory handle's check value is wrong");
        }
    }

    /** A handle without a check value. */
    public MemoryHandle(long pageAddress, int descriptorIndex, int flags) {
        this(pageAddress, descriptorIndex, flags, OptionalInt.empty());
    }

    /** The handle of a portable key, which has a check value if the key's format says so. */
    public static MemoryHandle ofKey(long key) {
        PortableKey layout = new PortableKey().allocate();
        layout.mutableBuffer().putLong(0, key, ByteOrder.BIG_ENDIAN);
        MemoryHandle plain = new MemoryHandle(layout.pfn() * AddressSpace.PAGE_SIZE, layout.mdd(), layout.flags());
        MemoryHandle handle = layout.format() == 0 ? plain : plain.withCheckValue();
        if (handle.key() != key) {
            throw new IllegalArgumentException(
                    "0x" + Long.toHexString(key) + " is no portable key: its padding is set");
        }
        return handle;
    }

    /** The same handle with its check value: the CRC-32 of the eight bytes of its key in format 0. */
    public MemoryHandle withCheckValue() {
        int check = checkOf(layoutOf(pageAddress, descriptorIndex, flags));
        return new MemoryHandle(pageAddress, descriptorIndex, flags, OptionalInt.of(check));
    }

    /** The portable key. */
    public long key() {
        PortableKey layout = layoutOf(pageAddress, descriptorIndex, flags).format(checkValue.isPresent() ? 1 : 0);
        return layout.buffer().getLong(0, ByteOrder.BIG_ENDIAN);
    }

    private static PortableKey layoutOf(long pageAddress, int descriptorIndex, int flags) {
        return new PortableKey()
                .allocate()
                .pfn(pageAddress >>> AddressSpace.PAGE_SHIFT)
                .mdd(descriptorIndex)
                .flags(flags);
    }

    private static int checkOf(PortableKey layout) {
        CRC32 crc = new CRC32();
        crc.update(layout.buffer().byteArray());
        return (int) crc.getValue();
    }
}
