package org.hcaemu.host.ethernet;

import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.prm.wqe.CreateRmpIn;
import org.hcaemu.prm.wqe.CreateRmpOut;
import org.hcaemu.prm.wqe.DestroyRmpIn;
import org.hcaemu.prm.wqe.RmpState;

/** An RMP: buffers that several RQs take from. Each is posted again when its frame has been polled. */
public final class RawReceivePool extends NicObject {
    final ReceiveBuffers buffers;

    RawReceivePool(Nic nic, int count, int size, Rollback rollback) {
        super(nic, NicObject.Kind.RMP);
        buffers = new ReceiveBuffers(
                nic, new RawReceiveOptions().buffers(count, size).linked(true), rollback);
        CreateRmpIn in =
                PageLists.withPages(new CreateRmpIn(), buffers.ring().ring().buffer());
        buffers.describe(in.opcode(CreateRmpIn.OPCODE).ctx().state(RmpState.RDY).wq(), nic);
        opened(nic.run(in, new CreateRmpOut()).rmpn());
        rollback.handTo(this);
        buffers.fill();
    }

    @Override
    void destroy() {
        nic.run(new DestroyRmpIn().allocate().opcode(DestroyRmpIn.OPCODE).rmpn(number()));
        buffers.close();
    }
}
