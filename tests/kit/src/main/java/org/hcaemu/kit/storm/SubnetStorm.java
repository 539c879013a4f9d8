package org.hcaemu.kit.storm;

import java.util.Arrays;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigTags;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.prm.wqe.RendezvousHeader;
import org.hcaemu.prm.wqe.TagOperation;
import org.hcaemu.prm.wqe.TagSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.subnet.Mads;
import org.hcaemu.wire.Lids;

/** Hostile management packets, and hostile operations and messages for a list of tags. */
final class SubnetStorm {
    private final Mangler mangler;
    private final KeyStorm keys;
    private final RigTags tags;
    private final WirePeer peer;

    SubnetStorm(Rig rig, Mangler mangler, KeyStorm keys) {
        this.mangler = mangler;
        this.keys = keys;
        tags = new RigTags(rig, context -> context.oi(true));
        peer = rig.peer(tags::serve);
    }

    void strike() {
        switch (mangler.random.nextInt(8)) {
            case 0 -> manage();
            case 1 -> {
                tags.commandQp.toReset().toRts();
                peer.qp.toReset().toRts();
                peer.psn = peer.qp.context.nextRcvPsn();
            }
            case 2 -> {
                tags.rq.release(mangler.random.nextInt(0x10));
                tags.rq.post(Flyweights.bytes(keys.extent(9000).segment()));
            }
            case 3, 4, 5 -> changeList();
            default -> {
                byte[] rest = mangler.garbage(mangler.oneIn(2) ? RendezvousHeader.SIZE : mangler.random.nextInt(9000));
                Arrays.fill(rest, 0, mangler.oneIn(2) ? Math.max(0, rest.length - 1) : 0, (byte) 0);
                peer.send(peer.message(
                        null, false, RigTags.message(mangler.random.nextInt(5), mangler.random.nextInt(3), rest)));
            }
        }
    }

    /** Only a Get, as a Set may rightly take the port, or its partition, from the bystander. */
    private void manage() {
        Smp smp = Mads.smp(MadMethod.GET, mangler.random.nextInt(SubnetAttribute.SM_INFO + 1), 0)
                .mgmtClass(mangler.oneIn(2) ? MadClass.SUBNET : MadClass.SUBNET_DIRECTED);
        mangler.spoil(smp, 2);
        peer.send(Mads.packet(smp.method(MadMethod.GET), Lids.PERMISSIVE, Lids.PERMISSIVE));
    }

    private void changeList() {
        TagSegment segment = new TagSegment()
                .allocate()
                .operation(mangler.random.nextInt(3))
                .index(mangler.random.nextInt(8))
                .appendTag(mangler.random.nextInt(3))
                .appendMask(mangler.random.nextInt(2));
        mangler.spoil(segment, mangler.random.nextInt(2));
        RawWqe wqe = new RawWqe(WqeOpcode.TAG_MATCHING).add(segment);
        tags.commandQp.sq.run(segment.operation() == TagOperation.APPEND ? wqe.data(keys.extent(4000)) : wqe);
    }
}
