package org.hcaemu.exec.verbs;

import org.hcaemu.exec.process.Client;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.DestroyMkeyIn;
import org.hcaemu.prm.mkey.MemoryKey;

/** A memory key. */
abstract class KeyObject extends UserObject {
    private static final int ANY_QP = 0xffffff;

    int key;

    private final Client owner;

    KeyObject(Request request) {
        super(request);
        owner = request.client;
    }

    /** Creates a key, which takes the place of any that the object has. */
    final void create(CreateMkeyIn in, PdObject pd) {
        int variant = card.nextKeyVariant();
        in.memoryKeyMkeyEntry()
                .pd(pd.number())
                .qpn(ANY_QP)
                .mkey7_0(variant)
                .umrEn(in.memoryKeyMkeyEntry().accessMode4_2() == 0)
                .lr(true);
        int index = card.run(context.uid(), CreateMkeyIn.OPCODE, in, new CreateMkeyOut())
                .mkeyIndex();
        if (key != 0) {
            destroy();
        }
        key = new MemoryKey().allocate().index(index).variant(variant).value();
        card.queues().add(toString(), owner, eqe -> {});
    }

    @Override
    final void destroy() {
        run(DestroyMkeyIn.OPCODE, new DestroyMkeyIn().allocate().mkeyIndex(MemoryKey.indexIn(key)));
        card.queues().remove(toString());
    }

    @Override
    public final String toString() {
        return named("key", key);
    }
}
