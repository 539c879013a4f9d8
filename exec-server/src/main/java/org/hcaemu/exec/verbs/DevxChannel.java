package org.hcaemu.exec.verbs;

import java.util.List;
import java.util.stream.Stream;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.EventPipe;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.Reactor;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.DeviceFile;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;

/** A file from which a process reads the events that it has subscribed to, or the outputs of its queries. */
final class DevxChannel implements DeviceFile {
    /** A pipe keeps a record whole if that fits a page. */
    static final int LONGEST_OUTPUT = Libc.PAGE - Long.BYTES;

    private static final int HANDLE = Methods.DRIVER;
    private static final int FLAGS = Methods.DRIVER + 1;
    private static final int OMIT_DATA = 1;

    // The attributes of a subscription.
    private static final int OBJECT = Methods.DRIVER + 1;
    private static final int TYPES = Methods.DRIVER + 2;
    private static final int EVENTFD = Methods.DRIVER + 3;
    private static final int COOKIE = Methods.DRIVER + 4;
    private static final int MOST_TYPES = 16;

    private final EventPipe pipe;
    private final boolean omitsData;
    private boolean open = true;

    private DevxChannel(Request request, boolean omitsData) {
        this.omitsData = omitsData;
        request.value(HANDLE);
        pipe = request.context.device.files.pipeOf(this, 0, () -> open = false);
        request.giveDescriptor(HANDLE, pipe.reader());
    }

    static void addTo(Methods methods) {
        methods.method(
                Methods.DEVX_ASYNC_CMD_FD,
                Methods.DRIVER,
                "mlx5dv_devx_create_cmd_comp",
                request -> new DevxChannel(request, false));
        methods.method(
                Methods.DEVX_ASYNC_EVENT_FD,
                Methods.DRIVER,
                "mlx5dv_devx_create_event_channel",
                request -> new DevxChannel(
                        request, Errno.within("flags", request.value(FLAGS), 0, OMIT_DATA) == OMIT_DATA));
        methods.method(Methods.DEVX, Methods.DRIVER + 3, "mlx5dv_devx_subscribe_devx_event", DevxChannel::subscribe);
    }

    private static void subscribe(Request request) {
        Devx.requireDevx(request);
        DevxChannel channel = request.file(HANDLE, DevxChannel.class);
        UserObject object = request.optional(OBJECT, UserObject.class);
        Subscriptions subscriptions = object == null ? request.context.subscriptions : object.subscriptions;
        StructReader in = new StructReader(request.bytes(TYPES));
        int count = Errno.within(
                "the number of types", in.remaining() / Short.BYTES, 1, request.has(EVENTFD) ? 1 : MOST_TYPES);
        List<Integer> types = Stream.generate(in::u16).limit(count).toList();
        for (int type : types) {
            Errno.require(
                    (type == EventType.PORT_CHANGE) == (object == null)
                            && EventType.enumeration().find(type) != null,
                    "events of type " + type + " do not come "
                            + (object == null ? "without an object" : "from " + object));
        }
        if (request.has(EVENTFD)) {
            int eventfd = request.client.duplicate((int) request.value(EVENTFD));
            subscriptions.add(types.get(0), eqe -> channel.signal(eventfd), () -> Libc.close(eventfd));
        } else {
            long cookie = request.value(COOKIE, 0);
            types.forEach(type -> subscriptions.add(type, eqe -> channel.tell(cookie, eqe), () -> {}));
        }
    }

    void answer(long id, byte[] output) {
        pipe.add(new StructWriter().u64(id).bytes(output).toArray());
    }

    private void tell(long cookie, Eqe eqe) {
        byte[] data = new byte[omitsData ? 0 : Eqe.SIZE];
        eqe.buffer().getBytes(eqe.offset(), data);
        answer(cookie, data);
    }

    private void signal(int eventfd) {
        if (open) {
            Reactor.signal(eventfd);
        }
    }
}
