package org.hcaemu.exec.verbs;

import org.hcaemu.exec.card.SharedUar;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqResizeField;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.DestroyCqIn;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.cq.ModifyCqOpMod;
import org.hcaemu.trace.QueueKind;

/** A completion queue. */
final class CqObject extends UserObject {
    private static final int RESIZE_CQ = 19;
    private static final int DESTROY_CQ = 20;
    private static final int MODIFY_CQ = Methods.EXTENDED | 57;

    // The attributes of its creation.
    private static final int HANDLE = 0;
    private static final int ENTRIES = 1;
    private static final int USER_HANDLE = 2;
    private static final int CHANNEL = 3;
    private static final int VECTOR = 4;
    private static final int FLAGS = 5;
    private static final int GRANTED = 6;
    private static final int EVENT_FILE = 7;

    private static final int TIMESTAMPS = 1;
    private static final int IGNORE_OVERRUN = 2;
    private static final int PADDED = 1;
    private static final int NAMES_UAR = 2;
    private static final int MODERATE = 1;

    private final int number;
    private final int entrySize;
    private final int sizeCode;
    private final EventFile.Source completions;
    private final EventFile.Source errors;
    private final SharedUar.Watch arming;
    private Mapping ring;

    private CqObject(Request request, int logSize) {
        super(request);
        int flags = (int) request.value(FLAGS, 0);
        Errno.refuseIf((flags & ~(TIMESTAMPS | IGNORE_OVERRUN)) != 0, "this flag of a CQ");
        Errno.within("comp_vector", request.value(VECTOR), 0, 0);
        completions = EventFile.completionSource(request, CHANNEL, request.value(USER_HANDLE));
        errors = EventFile.asyncSource(request, EVENT_FILE, request.value(USER_HANDLE));

        StructReader own = request.driverInput();
        long buffer = own.u64();
        Mapping record = Rings.mapRecord(request, own.u64());
        entrySize = own.u32();
        Errno.require(entrySize == Cqe.SIZE || entrySize == 2 * Cqe.SIZE, "a CQE has 64 or 128 bytes");
        Errno.refuseIf(own.u8() != 0, "the compression of CQEs");
        int ownFlags = own.skip(1).u16();
        Errno.refuseIf((ownFlags & ~PADDED) != NAMES_UAR, "this flag of mlx5 for a CQ");
        boolean padded = (ownFlags & PADDED) != 0;
        Errno.refuseIf(padded && entrySize == Cqe.SIZE, "the padding of a CQE of 64 bytes");
        sizeCode = padded ? CqeSize.BYTES_128_PADDED : entrySize == Cqe.SIZE ? CqeSize.BYTES_64 : CqeSize.BYTES_128;
        SharedUar uar = UarObject.of(context, own.u16());

        ring = Rings.map(request, buffer, (long) entrySize << logSize);
        CreateCqIn in = Rings.withPages(new CreateCqIn(), ring);
        describeRing(in.cqContext(), ring, logSize)
                .oi((flags & IGNORE_OVERRUN) != 0)
                .uarPage(uar.number())
                .cEqnOrApuElement(card.queues().completionEq())
                .dbrAddr(record.busAddress());
        number = request.run(CreateCqIn.OPCODE, in, new CreateCqOut()).cqn();
        arming = uar.watchCq(number, request.client, record.address());
        card.queues().add(toString(), request.client, errors::raise);
        card.queues().onCompletion(number, completions::complete);
    }

    static void addTo(Methods methods) {
        methods.method(Methods.CQ, 0, "ibv_create_cq", request -> {
            int logSize = logSizeFor(request, (int) request.value(ENTRIES));
            request.add(HANDLE, new CqObject(request, logSize));
            request.put(GRANTED, (1L << logSize) - 1);
            request.driverAnswer(new StructWriter().u32(request.object(HANDLE, CqObject.class).number));
        });
        methods.command(DESTROY_CQ, "ibv_destroy_cq", request -> {
            CqObject cq =
                    request.context.objects.destroy(request.commandWithAnswer().u32(), CqObject.class);
            request.answer(new StructWriter().u32(cq.completions.close()).u32(cq.errors.close()));
        });
        methods.command(RESIZE_CQ, "ibv_resize_cq", request -> {
            StructReader in = request.commandWithAnswer();
            request.context.objects.get(in.u32(), CqObject.class).resize(request, logSizeFor(request, in.u32()));
        });
        methods.command(MODIFY_CQ, "ibv_modify_cq", request -> {
            StructReader in = request.command();
            CqObject cq = request.context.objects.get(in.u32(), CqObject.class);
            Errno.refuseIf(in.u32() != MODERATE, "this change of a CQ");
            cq.moderate(in.u16(), in.u16());
        });
    }

    /** One entry stays free, for the CQE of a resize. */
    private static int logSizeFor(Request request, int entries) {
        return Rings.logAbove(Errno.within(
                        "cqe", entries, 1, (1L << request.card.capabilities().logMaxCqSz()) - 1)
                + 1L);
    }

    private CqContext describeRing(CqContext cq, Mapping memory, int logSize) {
        return cq.cqeSz(sizeCode).logCqSize(logSize).pageOffset(Rings.pageOffset(memory));
    }

    private void resize(Request request, int logSize) {
        Mapping resized = Rings.map(request, request.driverInput().u64(), (long) entrySize << logSize);
        ModifyCqIn in = Rings.withPages(new ModifyCqIn(), resized)
                .opMod(ModifyCqOpMod.RESIZE_CQ)
                .cqn(number)
                .modifyFieldSelectResizeFieldSelect(
                        CqResizeField.LOG_CQ_SIZE | CqResizeField.PAGE_OFFSET | CqResizeField.LOG_PAGE_SIZE);
        describeRing(in.cqContext(), resized, logSize);
        run(ModifyCqIn.OPCODE, in);
        unmap(ring);
        take(request.mappings);
        ring = resized;
        request.answer(new StructWriter().u32((1 << logSize) - 1));
    }

    private void moderate(int count, int microseconds) {
        ModifyCqIn in = new ModifyCqIn()
                .allocate()
                .cqn(number)
                .modifyFieldSelectResizeFieldSelect(CqModifyField.CQ_PERIOD | CqModifyField.CQ_MAX_COUNT);
        in.cqContext().cqMaxCount(count).cqPeriod(microseconds);
        run(ModifyCqIn.OPCODE, in);
    }

    /** Whether a CQE has room for 64 bytes of a message, and not only for 32. */
    boolean hasLargeEntries() {
        return entrySize > Cqe.SIZE;
    }

    @Override
    DevxKind devxKind() {
        return DevxKind.CQ;
    }

    @Override
    int number() {
        return number;
    }

    @Override
    void destroy() {
        run(DestroyCqIn.OPCODE, new DestroyCqIn().allocate().cqn(number));
    }

    @Override
    void released() {
        arming.close();
        card.queues().remove(toString());
        card.queues().onCompletion(number, null);
    }

    @Override
    public String toString() {
        return QueueKind.CQ.label(number);
    }
}
