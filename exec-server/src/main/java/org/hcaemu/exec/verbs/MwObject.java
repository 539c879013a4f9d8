package org.hcaemu.exec.verbs;

import org.agrona.BitUtil;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.MkeyAccessMode;

/** A memory window: a key that is free until a WQE binds it. */
final class MwObject extends KeyObject {
    private static final int ALLOC_MW = 14;
    private static final int DEALLOC_MW = 16;
    private static final int KLMS_IN_A_BLOCK = 4;

    private MwObject(Request request, PdObject pd, int type) {
        super(request);
        int klms = Math.max(1, request.driverInput().skip(4).u8());
        CreateMkeyIn in = new CreateMkeyIn().allocate();
        in.memoryKeyMkeyEntry()
                .free(true)
                .accessMode1_0(MkeyAccessMode.KLMS)
                .enRinval(type == 2)
                .translationsOctwordSize(BitUtil.align(klms, KLMS_IN_A_BLOCK));
        create(in, pd);
        uses(pd);
    }

    static void addTo(Methods methods) {
        methods.command(ALLOC_MW, "ibv_alloc_mw", request -> {
            StructReader in = request.commandWithAnswer();
            PdObject pd = request.context.objects.get(in.u32(), PdObject.class);
            MwObject window = new MwObject(request, pd, Errno.within("the window's type", in.u8(), 1, 2));
            request.answer(new StructWriter().u32(request.add(window)).u32(window.key));
        });
        methods.command(
                DEALLOC_MW,
                "ibv_dealloc_mw",
                request -> request.context.objects.destroy(request.command().u32(), MwObject.class));
    }
}
