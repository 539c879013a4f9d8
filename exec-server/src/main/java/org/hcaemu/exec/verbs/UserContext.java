package org.hcaemu.exec.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Call;
import org.hcaemu.exec.process.DeviceFile;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.CreateUctxIn;
import org.hcaemu.prm.command.CreateUctxOut;
import org.hcaemu.prm.command.DestroyUctxIn;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.mkey.QuerySpecialContextsIn;
import org.hcaemu.prm.mkey.QuerySpecialContextsOut;

/** An open verbs device. It lives, with its objects, until no process holds its descriptor or a mapping of it. */
final class UserContext implements DeviceFile {
    private static final int GET_CONTEXT = 3;
    private static final int QUERY_CONTEXT = 4;
    private static final int WANTS_DEVX = 1;
    private static final int DYNAMIC_UARS = 2;
    private static final int OPTIONAL_MR_ACCESS = 1;
    private static final int CACHE_LINE = 64;
    private static final int ANSWER_LENGTH = 72;
    private static final int HAS_CORE_CLOCK = 1;
    private static final int HAS_DUMP_FILL_MKEY = 2;
    private static final int RESUMES_DRAINED_QPS = 8;
    /** QUERY_DEVICE and CREATE_AH take mlx5's structures. The second keeps libmlx5 from the host's neighbour table. */
    private static final int COMMANDS_WITH_DRIVER_DATA = 3;

    final VerbsDevice device;
    final ContextPages pages;
    final Handles objects = new Handles();
    final Subscriptions subscriptions = new Subscriptions();
    /** The first is the one that objects use unless they name another. */
    final List<EventFile> asyncFiles = new ArrayList<>();

    private final Methods methods;
    private final Consumer<Eqe> portListener = this::onPortEvent;
    private boolean started;
    private int uid = Card.KERNEL;

    UserContext(VerbsDevice device, Methods methods) {
        this.device = device;
        this.methods = methods;
        pages = new ContextPages(device.card);
        device.files.add(pages.id(), this);
        device.card.queues().portListeners().add(portListener);
    }

    static void addTo(Methods methods) {
        methods.method(Methods.DEVICE, GET_CONTEXT, "ibv_open_device", request -> request.context.start(request));
        methods.method(Methods.DEVICE, QUERY_CONTEXT, "ibv_import_device", request -> {
            putCore(request);
            request.put(Methods.DRIVER, request.context.describe(ANSWER_LENGTH));
        });
    }

    /** The adapter's number for the context if it has DEVX, and otherwise the kernel's. */
    int uid() {
        return uid;
    }

    @Override
    public long deviceNumber() {
        return DeviceFile.numberOf(VerbsDevice.MAJOR, VerbsDevice.FIRST_MINOR + device.card.index());
    }

    @Override
    public void ioctl(Call call, long argument) {
        Request request = new Request(call, this, argument);
        try {
            boolean opening = request.object == Methods.DEVICE
                    && (request.method == GET_CONTEXT || !request.has(Request.CORE_IN));
            Errno.require(started || opening, "the context has not been started");
            methods.dispatch(request);
        } catch (IllegalArgumentException tooWide) {
            throw Errno.invalid(String.valueOf(tooWide.getMessage()));
        } finally {
            request.finish();
        }
    }

    @Override
    public void mayBeReleased() {
        if (pages.isHeld()) {
            return;
        }
        device.files.remove(pages.id());
        device.contexts.remove(this);
        device.card.queues().portListeners().remove(portListener);
        objects.destroyAll();
        subscriptions.clear();
        pages.close();
        if (uid != Card.KERNEL) {
            try {
                device.card.run(
                        Card.KERNEL,
                        DestroyUctxIn.OPCODE,
                        new DestroyUctxIn().allocate().uid(uid));
            } catch (Errno leaked) {
                // As in Linux, the number stays taken: no call is left to fail, and the trace has the command.
            }
        }
    }

    private void start(Request request) {
        Errno.require(!started, "the context has been started already");
        StructReader in = request.driverInput();
        int flags = in.skip(8).u32();
        Errno.refuseIf((flags & ~WANTS_DEVX) != 0 || in.u32() != 0, "this flag of a context");
        Errno.refuseIf((in.skip(8).u64() & DYNAMIC_UARS) == 0, "a libmlx5 from before rdma-core 31");
        if ((flags & WANTS_DEVX) != 0) {
            uid = request.run(CreateUctxIn.OPCODE, new CreateUctxIn().allocate(), new CreateUctxOut())
                    .uid();
        }
        started = true;
        putCore(request);
        request.driverAnswer(describe(request.driverRoom()));
    }

    private static void putCore(Request request) {
        request.put(0, 1); // completion vectors
        request.put(1, OPTIONAL_MR_ACCESS);
    }

    /** A {@code struct mlx5_ib_alloc_ucontext_resp}. It gives no BlueFlame registers: libmlx5 asks for UARs itself. */
    private StructWriter describe(int room) {
        GeneralCapabilities general = device.card.capabilities();
        int dumpFillKey = device.card
                .run(
                        Card.KERNEL,
                        QuerySpecialContextsIn.OPCODE,
                        new QuerySpecialContextsIn().allocate(),
                        new QuerySpecialContextsOut())
                .dumpFillMkey();
        StructWriter out = new StructWriter();
        out.u32(1 << general.logMaxQp()).u32(1 << general.logBfRegSize()).u32(0).u32(CACHE_LINE);
        out.u16(general.maxWqeSzSq()).u16(general.maxWqeSzRq());
        out.u32(1 << general.logMaxQpSz()).u32(1 << general.logMaxQpSz()).u32(1 << general.logMaxSrqSz());
        out.u16(general.numPorts()).u16(0);
        out.u32(HAS_CORE_CLOCK | HAS_DUMP_FILL_MKEY | RESUMES_DRAINED_QPS).u32(Math.min(room, ANSWER_LENGTH));
        out.u8(general.cqeVersion()).u8(COMMANDS_WITH_DRIVER_DATA).u8(0).u8(ContextPages.CLOCK_INFO_VERSIONS);
        return out.u64(0).u32(Rings.LOG_PAGE).u32(1).u32(0).u32(dumpFillKey);
    }

    private void onPortEvent(Eqe eqe) {
        AsyncEventType type =
                eqe.eventSubType() == PortChange.ACTIVE ? AsyncEventType.PORT_ACTIVE : AsyncEventType.PORT_ERR;
        if (eqe.eventSubType() <= PortChange.INITIALIZED) { // the built-in manager changes nothing else
            asyncFiles.forEach(file -> file.addAsync(Driver.PORT, type));
        }
        subscriptions.deliver(eqe);
    }
}
