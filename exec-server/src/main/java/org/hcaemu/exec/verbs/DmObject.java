package org.hcaemu.exec.verbs;

import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.verbs.DeviceBuffer;

/** Device memory. It lies in the context's file, so that the process reaches it by loads and stores, as on a card. */
final class DmObject extends UserObject {
    private static final int ALLOC = 0;
    private static final int FREE = 1;
    private static final int QUERY = Methods.DRIVER + 1;
    private static final int TYPE = Methods.DRIVER + 2;
    private static final int UNIT = 64;

    final DeviceBuffer buffer;
    /** The bytes that were asked for, which the buffer rounds up. */
    final int length;

    private final int page;
    private final UnsafeBuffer mapped;

    private DmObject(Request request, int length) {
        super(request);
        this.length = length;
        page = context.pages.findDeviceMemory(length);
        try {
            buffer = card.device().allocateDeviceMemory(BitUtil.align(length, UNIT));
        } catch (CommandException full) {
            throw new Errno(Errno.ENOMEM, String.valueOf(full.getMessage()));
        }
        mapped = context.pages.mapDeviceMemory(page, length);
        card.device().driver().bus().bar().share(buffer.barOffset(), mapped);
    }

    static void addTo(Methods methods) {
        methods.method(Methods.DM, ALLOC, "ibv_alloc_dm", request -> {
            Errno.refuseIf(request.value(TYPE, 0) != 0, "device memory for software steering");
            Errno.within("log_align_req", Integer.toUnsignedLong((int) request.value(2)), 0, Rings.LOG_PAGE);
            DmObject memory = new DmObject(
                    request, Errno.within("the length", request.value(1), 1, request.card.deviceMemoryBytes()));
            request.add(0, memory);
            request.put(Methods.DRIVER, 0);
            request.put(Methods.DRIVER + 1, memory.page);
        });
        methods.method(
                Methods.DM,
                FREE,
                "ibv_free_dm",
                request -> request.context.objects.destroy(request.value(0), DmObject.class));
        methods.method(Methods.DM, QUERY, "ibv_import_dm", request -> {
            DmObject memory = request.object(Methods.DRIVER, DmObject.class);
            request.put(Methods.DRIVER + 1, 0);
            request.put(Methods.DRIVER + 2, memory.page);
            request.put(Methods.DRIVER + 3, memory.buffer.length());
        });
        methods.method(
                Methods.DM,
                Methods.DRIVER,
                "mlx5dv_dm_map_op_addr",
                request -> Errno.refuseIf(true, "an atomic alias of device memory"));
    }

    @Override
    void destroy() {
        buffer.close();
    }

    /** If the adapter still has the memory, it must stop using the mapping. */
    @Override
    void released() {
        if (buffer.isOpen()) {
            card.device().driver().bus().bar().share(buffer.barOffset(), null);
        }
        context.pages.unmapDeviceMemory(page, mapped);
    }

    @Override
    public String toString() {
        return buffer.toString();
    }
}
