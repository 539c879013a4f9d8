package org.hcaemu.exec.verbs;

import org.hcaemu.exec.card.Rights;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.mkey.CreateUmemIn;
import org.hcaemu.prm.mkey.CreateUmemOut;
import org.hcaemu.prm.mkey.DestroyUmemIn;
import org.hcaemu.prm.mkey.UmemContext;

/** Memory that DEVX commands may name. */
final class UmemObject extends UserObject {
    private static final int HANDLE = Methods.DRIVER;
    private static final int ADDRESS = Methods.DRIVER + 1;
    private static final int LENGTH = Methods.DRIVER + 2;
    private static final int ACCESS = Methods.DRIVER + 3;
    private static final int NUMBER = Methods.DRIVER + 4;
    private static final int PAGE_SIZES = Methods.DRIVER + 5;
    private static final int DMA_BUF = Methods.DRIVER + 6;

    final Mapping memory;

    private final int number;

    private UmemObject(Request request) {
        super(request);
        Devx.requireDevx(request);
        Errno.refuseIf(request.has(DMA_BUF), "a dma-buf");
        int rights = Rights.checked((int) request.value(ACCESS, 0));
        Errno.refuseIf((rights & Rights.ON_DEMAND) != 0, "on-demand paging of a UMEM");
        boolean writable = Rights.writes(rights);
        int logPage = Long.numberOfTrailingZeros(request.value(PAGE_SIZES, -1) & -Libc.PAGE);
        Errno.require(logPage <= Mapping.LOG_LARGEST_PAGE, "no size of page that is allowed can be had");
        memory = request.map(request.value(ADDRESS), request.value(LENGTH), writable);
        long[] pages = memory.pages(logPage);
        CreateUmemIn in = Rings.withPages(new CreateUmemIn(), pages);
        UmemContext umem = in.umem()
                .logPageSize(logPage - Rings.LOG_PAGE)
                .pageOffset(memory.address() % (1L << logPage))
                .numOfMtt(pages.length);
        for (int i = 0; i < pages.length; i++) {
            umem.mtt(i).rdEn(true).wrEn(writable);
        }
        number = request.run(CreateUmemIn.OPCODE, in, new CreateUmemOut()).umemId();
        card.queues().add(toString(), request.client, eqe -> {});
    }

    static void addTo(Methods methods) {
        methods.method(Methods.DEVX_UMEM, Methods.DRIVER, "mlx5dv_devx_umem_reg", request -> {
            UmemObject umem = new UmemObject(request);
            request.add(HANDLE, umem);
            request.put(NUMBER, umem.number);
        });
        methods.method(
                Methods.DEVX_UMEM,
                Methods.DRIVER + 1,
                "mlx5dv_devx_umem_dereg",
                request -> request.context.objects.destroy(request.value(HANDLE), UmemObject.class));
    }

    @Override
    int number() {
        return number;
    }

    @Override
    void destroy() {
        run(DestroyUmemIn.OPCODE, new DestroyUmemIn().allocate().umemId(number));
        card.queues().remove(toString());
    }

    @Override
    public String toString() {
        return named("UMEM", number);
    }
}
