package org.hcaemu.kit.storm;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigDct;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.WqeOpcode;

/** DC targets that come and go, and initiators of the same device with hostile WQEs for them. */
final class DcStorm {
    private static final int ACTORS = 3;
    private static final List<Integer> OPCODES = List.of(
            WqeOpcode.SEND,
            WqeOpcode.SEND_INVAL,
            WqeOpcode.RDMA_WRITE,
            WqeOpcode.RDMA_WRITE_IMM,
            WqeOpcode.RDMA_READ,
            WqeOpcode.ATOMIC_FA);

    private final Rig rig;
    private final Mangler mangler;
    private final KeyStorm keys;
    private final RigSrq srq;
    private final RigCq cq;
    private final List<RigDct> targets = new ArrayList<>();
    private final List<RigQp> initiators = new ArrayList<>();

    DcStorm(Rig rig, Mangler mangler, KeyStorm keys) {
        this.rig = rig;
        this.mangler = mangler;
        this.keys = keys;
        srq = RigSrq.rmp(rig, context -> {});
        cq = rig.cq(context -> context.oi(true));
        for (int i = 0; i < ACTORS; i++) {
            int logStreams = i;
            targets.add(newTarget());
            initiators.add(RigDct.initiator(rig, context -> context.cqnSnd(cq.number)
                    .logNumDciStreamChannels(logStreams)
                    .logNumDciErroredStreams(logStreams)
                    .fullHandshake(mangler.oneIn(2))
                    .rnrRetry(mangler.random.nextInt(7))
                    .primaryAddressPath()
                    .ackTimeout(mangler.random.nextInt(16))));
            mangler.learn(initiators.get(i).number);
        }
    }

    void strike() {
        RigQp qp = mangler.oneOf(initiators);
        switch (mangler.random.nextInt(12)) {
            case 0 -> mangler.oneOf(targets).arm();
            case 1 -> {
                RigDct old = targets.set(mangler.random.nextInt(ACTORS), newTarget());
                old.drain();
                old.destroy();
            }
            case 2, 3, 4 -> qp.toReset().toRts();
            case 5, 6 -> {
                srq.rq.release(mangler.random.nextInt(0x10));
                srq.rq.post(Flyweights.bytes(
                        keys.extent(mangler.oneIn(4) ? 100 : 9000).segment()));
            }
            default -> send(qp);
        }
    }

    private RigDct newTarget() {
        RigDct target = new RigDct(rig, srq, cq, context -> context.freeAr(mangler.oneIn(3))
                .mtu(mangler.oneIn(8) ? PathMtu.BYTES_256 : PathMtu.BYTES_1024));
        mangler.learn(target.number);
        return target;
    }

    private void send(RigQp qp) {
        int opcode = mangler.oneOf(OPCODES);
        boolean atomic = opcode == WqeOpcode.ATOMIC_FA;
        int length = atomic ? Long.BYTES : rig.any.length(1024, RigRegion.LONGEST);
        RawWqe wqe = mangler.oneOf(targets)
                .wqe(opcode)
                .with(control -> control.imm(keys.extent(0).key()).dciStreamChannelId(mangler.random.nextInt(2)));
        if (opcode != WqeOpcode.SEND && opcode != WqeOpcode.SEND_INVAL) {
            wqe.remote(atomic ? keys.region.aligned(length) : keys.extent(length));
        }
        wqe.add(mangler.garbage(atomic ? AtomicSegment.SIZE : 0)).data(keys.extent(length));
        qp.sq.post(mangler.scribble(wqe.bytes(qp.sq.producer, qp.number), 0, mangler.oneIn(3) ? 1 : 0));
        if (!mangler.oneIn(3)) {
            qp.sq.ring();
        }
    }
}
