package org.hcaemu.cli.serve.vfio;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.IntArrayList;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.cli.serve.port.Accesses;
import org.hcaemu.exec.os.Errno;

/** What the requests of one client mean. Numbers are in the host's byte order, as the protocol has it. */
final class VfioSession implements VfioConnection.Handler {
    private static final int VERSION = 1;
    private static final int DMA_MAP = 2;
    private static final int DMA_UNMAP = 3;
    private static final int DEVICE_GET_INFO = 4;
    private static final int DEVICE_GET_REGION_INFO = 5;
    private static final int DEVICE_GET_IRQ_INFO = 7;
    private static final int DEVICE_SET_IRQS = 8;
    private static final int REGION_READ = 9;
    private static final int REGION_WRITE = 10;
    private static final int DEVICE_RESET = 13;

    private static final int BAR0_REGION = 0;
    private static final int CONFIG_REGION = 7;
    private static final int REGIONS = 9;
    private static final int RESETTABLE_PCI_DEVICE = 3;
    private static final int READ_AND_WRITE = 3;
    private static final int UNMAP_ALL = 2;

    /** Offset, region and count, before the data of a region access. */
    private static final int ACCESS = 16;

    private static final String CAPABILITIES =
            "{\"capabilities\":{\"max_msg_fds\":%s,\"max_data_xfer_size\":%s,\"max_dma_maps\":%s}}\0";

    private final PciFunction function;
    private final GuestMemory memory;
    private final EventVectors vectors;
    private final PlatformMsix table;
    private final VfioIrqs irqs;
    private boolean negotiated;

    VfioSession(PciFunction function, GuestMemory memory, EventVectors vectors) {
        this.function = function;
        this.memory = memory;
        this.vectors = vectors;
        table = new PlatformMsix(function);
        irqs = new VfioIrqs(vectors, table);
    }

    @Override
    public int handle(int command, DirectBuffer request, IntArrayList descriptors, MutableDirectBuffer reply)
            throws Refusal {
        Refusal.unless(negotiated != (command == VERSION), "VERSION must come first, and once");
        return switch (command) {
            case VERSION -> version(atLeast(request, 4), reply);
            case DMA_MAP -> map(atLeast(request, 32), descriptors);
            case DMA_UNMAP -> unmap(atLeast(request, 24), reply);
            case DEVICE_GET_INFO -> deviceInfo(reply);
            case DEVICE_GET_REGION_INFO -> regionInfo(atLeast(request, 32), reply);
            case DEVICE_GET_IRQ_INFO -> irqs.info(request, reply);
            case DEVICE_SET_IRQS -> irqs.set(request, descriptors);
            case REGION_READ -> read(atLeast(request, ACCESS), reply);
            case REGION_WRITE -> write(atLeast(request, ACCESS), reply);
            case DEVICE_RESET -> reset();
            default -> throw new Refusal(Errno.EOPNOTSUPP, "it is not supported");
        };
    }

    private static DirectBuffer atLeast(DirectBuffer request, int length) throws Refusal {
        Refusal.unless(request.capacity() >= length, "it is too short");
        return request;
    }

    /** Major, minor, capabilities. The client's limits don't matter, as nothing is sent to it unasked. */
    private int version(DirectBuffer request, MutableDirectBuffer reply) throws Refusal {
        if (request.getShort(0) != 0) {
            throw new Refusal(Errno.EOPNOTSUPP, "only major version 0 is supported");
        }
        negotiated = true;
        reply.putShort(0, (short) 0);
        reply.putShort(2, (short) (request.getShort(2) == 0 ? 0 : 1));
        String json = CAPABILITIES.formatted(
                VfioConnection.MAX_DESCRIPTORS, VfioConnection.MAX_TRANSFER, GuestMemory.MAX_REGIONS);
        return 4 + reply.putStringWithoutLengthAscii(4, json);
    }

    /** Size of the arguments, flags (which equal mmap's), offset in the file, address, size. */
    private int map(DirectBuffer request, IntArrayList descriptors) throws Refusal {
        Refusal.unless(descriptors.size() <= 1, "it has several descriptors");
        int descriptor = descriptors.isEmpty() ? -1 : descriptors.getInt(0);
        int protection = request.getInt(4) & READ_AND_WRITE;
        memory.map(request.getLong(16), request.getLong(24), descriptor, request.getLong(8), protection);
        return 0;
    }

    /** Size of the arguments, flags, address, size. */
    private int unmap(DirectBuffer request, MutableDirectBuffer reply) throws Refusal {
        switch (request.getInt(4)) {
            case 0 -> memory.unmap(request.getLong(8), request.getLong(16));
            case UNMAP_ALL -> memory.unmapAll();
            default -> throw new Refusal(Errno.EOPNOTSUPP, "dirty pages are not tracked");
        }
        reply.putBytes(0, request, 0, 24);
        return 24;
    }

    /** Size of the arguments, flags, regions, kinds of interrupt. */
    private static int deviceInfo(MutableDirectBuffer reply) {
        reply.putInt(0, 16);
        reply.putInt(4, RESETTABLE_PCI_DEVICE);
        reply.putInt(8, REGIONS);
        reply.putInt(12, VfioIrqs.KINDS);
        return 16;
    }

    /** Size of the arguments, flags, index, offset of capabilities, size, offset in a file. */
    private int regionInfo(DirectBuffer request, MutableDirectBuffer reply) throws Refusal {
        int region = request.getInt(8);
        long size = size(region);
        reply.setMemory(0, 32, (byte) 0);
        reply.putInt(0, 32);
        reply.putInt(4, size == 0 ? 0 : READ_AND_WRITE);
        reply.putInt(8, region);
        reply.putLong(16, size);
        return 32;
    }

    private long size(int region) throws Refusal {
        Refusal.unless(region >= 0 && region < REGIONS, "there is no such region");
        return switch (region) {
            case BAR0_REGION -> function.barSize();
            case CONFIG_REGION -> PciFunction.CONFIG_SIZE;
            default -> 0;
        };
    }

    /** Checks an access, echoes its description, and returns its count of bytes. */
    private int beginAccess(DirectBuffer request, MutableDirectBuffer reply) throws Refusal {
        long offset = request.getLong(0);
        int count = request.getInt(12);
        Refusal.unless(count > 0 && count <= VfioConnection.MAX_TRANSFER, "the count is 0 or above max_data_xfer_size");
        Refusal.unless(offset >= 0 && offset <= size(request.getInt(8)) - count, "the access leaves its region");
        reply.putBytes(0, request, 0, ACCESS);
        return count;
    }

    private int read(DirectBuffer request, MutableDirectBuffer reply) throws Refusal {
        int count = beginAccess(request, reply);
        boolean config = request.getInt(8) == CONFIG_REGION;
        long offset = request.getLong(0);
        for (int done = 0; done < count; ) {
            long at = offset + done;
            int size = Accesses.widest(at, count - done, config ? Integer.BYTES : Long.BYTES);
            long value = config
                    ? function.readConfig((int) at, size)
                    : function.bar().read(at, size);
            Accesses.store(reply, ACCESS + done, size, value);
            done += size;
        }
        return ACCESS + count;
    }

    private int write(DirectBuffer request, MutableDirectBuffer reply) throws Refusal {
        int count = beginAccess(request, reply);
        Refusal.unless(request.capacity() - ACCESS == count, "the count is not the length of the data");
        long offset = request.getLong(0);
        if (request.getInt(8) == BAR0_REGION) {
            table.noteWrite(offset);
            function.bar().write(offset, request, ACCESS, count);
            return ACCESS;
        }
        for (int done = 0; done < count; ) {
            int size = Accesses.widest(offset + done, count - done, Integer.BYTES);
            function.writeConfig((int) offset + done, size, (int) Accesses.load(request, ACCESS + done, size));
            done += size;
        }
        // The write may have been a function-level reset, which masks the table behind the client's back.
        table.unmask(vectors);
        return ACCESS;
    }

    private int reset() {
        function.reset();
        table.unmask(vectors);
        return 0;
    }
}
