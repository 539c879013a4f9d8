package org.hcaemu.exec.verbs;

import java.util.Map;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.FileId;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.DeallocPdIn;
import org.hcaemu.prm.qp.AllocXrcdIn;
import org.hcaemu.prm.qp.AllocXrcdOut;
import org.hcaemu.prm.qp.DeallocXrcdIn;
import org.jspecify.annotations.Nullable;

/** A context's hold on an XRC domain. Processes share one by naming the same file. */
final class XrcDomainObject extends UserObject {
    private static final int OPEN_XRCD = 37;
    private static final int CLOSE_XRCD = 38;
    private static final int NO_FILE = -1;
    private static final int O_CREAT = 0x40;
    private static final int O_EXCL = 0x80;

    /** The domain itself, which belongs to the kernel. */
    static final class Shared {
        final int number;
        /** The PD of its QPs, which need one and never use it. */
        final int pd;

        final Int2ObjectHashMap<Qp> targets = new Int2ObjectHashMap<>();

        private final @Nullable FileId file;
        private int holders;

        private Shared(Card card, @Nullable FileId file) {
            this.file = file;
            number = card.run(Card.KERNEL, AllocXrcdIn.OPCODE, new AllocXrcdIn().allocate(), new AllocXrcdOut())
                    .xrcd();
            pd = card.run(Card.KERNEL, AllocPdIn.OPCODE, new AllocPdIn().allocate(), new AllocPdOut())
                    .pd();
        }
    }

    final Shared shared;

    private XrcDomainObject(Request request, Shared shared) {
        super(request);
        this.shared = shared;
        shared.holders++;
    }

    static void addTo(Methods methods) {
        methods.command(OPEN_XRCD, "ibv_open_xrcd", request -> {
            StructReader in = request.commandWithAnswer();
            Shared shared = open(request, in.u32(), in.u32());
            request.answer(new StructWriter().u32(request.add(new XrcDomainObject(request, shared))));
        });
        methods.command(
                CLOSE_XRCD,
                "ibv_close_xrcd",
                request -> request.context.objects.destroy(request.command().u32(), XrcDomainObject.class));
    }

    private static Shared open(Request request, int descriptor, int flags) {
        if (descriptor == NO_FILE) {
            return new Shared(request.card, null);
        }
        Map<FileId, Shared> domains = request.context.device.xrcDomains;
        FileId file = request.client.file(descriptor);
        if (!domains.containsKey(file) && (flags & O_CREAT) == 0) {
            throw new Errno(Errno.EAGAIN, "the file has no XRC domain, and O_CREAT is not set");
        }
        Errno.require(
                !domains.containsKey(file) || (flags & O_EXCL) == 0, "the file has an XRC domain, and O_EXCL is set");
        return domains.computeIfAbsent(file, key -> new Shared(request.card, file));
    }

    @Override
    int number() {
        return shared.number;
    }

    @Override
    void destroy() {
        if (shared.holders == 1) {
            card.run(
                    Card.KERNEL,
                    DeallocXrcdIn.OPCODE,
                    new DeallocXrcdIn().allocate().xrcd(shared.number));
            card.run(
                    Card.KERNEL,
                    DeallocPdIn.OPCODE,
                    new DeallocPdIn().allocate().pd(shared.pd));
            context.device.xrcDomains.remove(shared.file);
        }
        shared.holders--;
    }

    @Override
    public String toString() {
        return named("XRC domain", shared.number);
    }
}
