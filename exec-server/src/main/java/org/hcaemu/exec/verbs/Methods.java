package org.hcaemu.exec.verbs;

import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.exec.os.Errno;

/** The methods of the verbs' ioctl, by object and number, and the older commands that one of them carries. */
final class Methods {
    /** Where the numbers of a driver's own objects, methods and attributes start. */
    static final int DRIVER = 0x1000;

    /** Marks a command's extended form. */
    static final int EXTENDED = 0x80000000;

    static final int DEVICE = 0;
    static final int PD = 1;
    static final int CQ = 3;
    static final int QP = 4;
    static final int SRQ = 5;
    static final int MR = 7;
    static final int WQ = 12;
    static final int FLOW_ACTION = 13;
    static final int DM = 14;
    static final int COUNTERS = 15;
    static final int ASYNC_EVENT = 16;
    static final int DEVX = DRIVER;
    static final int DEVX_OBJ = DRIVER + 1;
    static final int DEVX_UMEM = DRIVER + 2;
    static final int DEVX_ASYNC_CMD_FD = DRIVER + 4;
    static final int DEVX_ASYNC_EVENT_FD = DRIVER + 5;
    static final int PACING = DRIVER + 7;
    static final int UAR = DRIVER + 8;

    private static final int INVOKE_WRITE = 0;
    private static final int WRITE_CMD = 2;

    private record Method(String name, Consumer<Request> handler) {}

    private final Int2ObjectHashMap<Method> methods = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<Method> commands = new Int2ObjectHashMap<>();

    Methods() {
        UserContext.addTo(this);
        Queries.addTo(this);
        UarObject.addTo(this);
        PdObject.addTo(this);
        MrObject.addTo(this);
        MwObject.addTo(this);
        AhObject.addTo(this);
        EventFile.addTo(this);
        CqObject.addTo(this);
        SrqObject.addTo(this);
        XrcDomainObject.addTo(this);
        QpObject.addTo(this);
        UmemObject.addTo(this);
        Devx.addTo(this);
        DevxChannel.addTo(this);
        DmObject.addTo(this);
        RateObject.addTo(this);
        lacks(MR, 4, "a dma-buf");
        lacks(WQ, 0, "a work queue for raw packets");
        lacks(FLOW_ACTION, 0, "a flow action");
        lacks(COUNTERS, 0, "a set of flow counters");
    }

    void method(int object, int number, String name, Consumer<Request> handler) {
        methods.put(object << Short.SIZE | number, new Method(name, handler));
    }

    void command(int number, String name, Consumer<Request> handler) {
        commands.put(number, new Method(name, handler));
    }

    private void lacks(int object, int number, String feature) {
        method(object, number, "a verb", request -> Errno.refuseIf(true, feature));
    }

    void dispatch(Request request) {
        Method method = find(request);
        request.call.name(method.name());
        method.handler().accept(request);
    }

    private Method find(Request request) {
        if (request.object == DEVICE && request.method == INVOKE_WRITE) {
            if (!request.has(Request.CORE_IN)) {
                throw Errno.expected(Errno.ENOSPC); // libibverbs probes so
            }
            int number = (int) request.value(WRITE_CMD);
            Method command = commands.get(number);
            Errno.refuseIf(command == null, "the verbs' command " + (number & ~EXTENDED));
            return Objects.requireNonNull(command);
        }
        Method method = methods.get(request.object << Short.SIZE | request.method);
        if (method != null) {
            return method;
        }
        Errno.refuseIf(
                request.object >= DRIVER || request.method >= DRIVER,
                "mlx5's method 0x%x of object 0x%x".formatted(request.method, request.object));
        // As on a kernel that does not know the method yet, libibverbs then sends the older command.
        throw Errno.expected(Errno.EPROTONOSUPPORT);
    }
}
