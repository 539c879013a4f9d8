package org.hcaemu.exec.verbs;

import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;

/** An address handle. The adapter has none: libmlx5 copies the address into each WQE, and needs only the MAC. */
final class AhObject extends UserObject {
    private static final int CREATE_AH = 5;
    private static final int DESTROY_AH = 8;
    private static final int MAC_BYTES = 6;

    private AhObject(Request request, PdObject pd) {
        super(request);
        uses(pd);
    }

    static void addTo(Methods methods) {
        methods.command(CREATE_AH, "ibv_create_ah", request -> {
            StructReader in = request.commandWithAnswer();
            PdObject pd = request.context.objects.get(in.skip(8).u32(), PdObject.class);
            Route route = Route.readAhAttr(in.skip(4), request.card);
            long mac =
                    request.card.isInfiniband() ? 0 : request.card.neighbours().resolve(route.destination());
            request.answer(new StructWriter().u32(request.add(new AhObject(request, pd))));
            request.driverAnswer(
                    new StructWriter().u32(Integer.BYTES + MAC_BYTES).be64(mac << Short.SIZE));
        });
        methods.command(
                DESTROY_AH,
                "ibv_destroy_ah",
                request -> request.context.objects.destroy(request.command().u32(), AhObject.class));
    }

    @Override
    void destroy() {}

    @Override
    public String toString() {
        return "an address handle";
    }
}
