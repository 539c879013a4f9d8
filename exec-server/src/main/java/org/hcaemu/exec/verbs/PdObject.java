package org.hcaemu.exec.verbs;

import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.DeallocPdIn;

/** A protection domain. */
final class PdObject extends UserObject {
    private static final int ALLOC_PD = 3;
    private static final int DEALLOC_PD = 4;

    private final int number;

    private PdObject(Request request) {
        super(request);
        number = request.run(AllocPdIn.OPCODE, new AllocPdIn().allocate(), new AllocPdOut())
                .pd();
    }

    static void addTo(Methods methods) {
        methods.command(ALLOC_PD, "ibv_alloc_pd", request -> {
            PdObject pd = new PdObject(request);
            request.answer(new StructWriter().u32(request.add(pd)));
            request.driverAnswer(new StructWriter().u32(pd.number));
        });
        methods.command(
                DEALLOC_PD,
                "ibv_dealloc_pd",
                request -> request.context.objects.destroy(request.command().u32(), PdObject.class));
        methods.method(
                Methods.PD,
                Methods.DRIVER,
                "ibv_import_pd",
                request -> request.put(Methods.DRIVER + 1, request.object(Methods.DRIVER, PdObject.class).number));
    }

    @Override
    int number() {
        return number;
    }

    @Override
    void destroy() {
        run(DeallocPdIn.OPCODE, new DeallocPdIn().allocate().pd(number));
    }

    @Override
    public String toString() {
        return named("PD", number);
    }
}
