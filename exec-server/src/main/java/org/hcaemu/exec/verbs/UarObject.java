package org.hcaemu.exec.verbs;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.card.SharedUar;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.SharedFile;
import org.hcaemu.prm.command.AllocUarIn;
import org.hcaemu.prm.command.AllocUarOut;
import org.hcaemu.prm.command.DeallocUarIn;

/** A page of doorbells. */
final class UarObject extends UserObject {
    private static final int HANDLE = Methods.DRIVER;
    private static final int TYPE = Methods.DRIVER + 1;
    private static final int MMAP_OFFSET = Methods.DRIVER + 2;
    private static final int MMAP_LENGTH = Methods.DRIVER + 3;
    private static final int PAGE_ID = Methods.DRIVER + 4;

    final SharedUar shared;

    private final UnsafeBuffer page;

    private UarObject(Request request) {
        super(request);
        int number = request.run(AllocUarIn.OPCODE, new AllocUarIn().allocate(), new AllocUarOut())
                .uar();
        page = context.pages.mapUar(number);
        shared = card.doorbells().add(number, page);
    }

    static void addTo(Methods methods) {
        methods.method(Methods.UAR, Methods.DRIVER, "allocating a UAR", request -> {
            Errno.refuseIf(request.value(TYPE) >>> 1 != 0, "this type of UAR");
            UarObject uar = new UarObject(request);
            request.add(HANDLE, uar);
            request.put(MMAP_OFFSET, ContextPages.offsetOfUar(uar.number()));
            request.put(MMAP_LENGTH, Libc.PAGE);
            request.put(PAGE_ID, uar.number());
        });
        methods.method(
                Methods.UAR,
                Methods.DRIVER + 1,
                "freeing a UAR",
                request -> request.context.objects.destroy(request.value(HANDLE), UarObject.class));
    }

    /** The page that a new queue names. */
    static SharedUar of(UserContext context, int number) {
        UarObject uar = context.objects.find(number, UarObject.class);
        if (uar == null) {
            throw Errno.invalid("the context has no " + named("UAR", number));
        }
        return uar.shared;
    }

    @Override
    int number() {
        return shared.number();
    }

    @Override
    void destroy() {
        run(DeallocUarIn.OPCODE, new DeallocUarIn().allocate().uar(number()));
    }

    @Override
    void released() {
        card.doorbells().remove(shared);
        SharedFile.unmap(page);
    }

    @Override
    public String toString() {
        return named("UAR", number());
    }
}
