package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigTags;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.RendezvousHeader;
import org.hcaemu.prm.wqe.TagCompletion;
import org.hcaemu.prm.wqe.TagCqe;
import org.hcaemu.prm.wqe.TagMessage;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;

@Chapter(
        id = "TAG",
        title = "Tag matching",
        needs = {"tag_matching", "rc"})
public final class TagRules {
    private TagRules() {}

    @Holds(
            number = 1,
            says = "An eager message goes, without its header, to the oldest tag that matches under its mask. That"
                    + " tag can no longer be removed, and a younger one can.",
            evidence = "rdma-core's `tag_matching.md` and `handle_tag_matching`")
    static void eager(Rig rig, Choices any) {
        RigTags tags = new RigTags(rig, context -> {});
        WirePeer peer = rig.peer(tags::serve);
        RigRegion region = rig.region();
        while (any.step()) {
            long tag = any.bits();
            long ignored = 1L << any.from(0, 63);
            byte[] data = any.bytes(any.from(1, 200));
            Extent buffer = region.any(data.length);
            int other = tags.add(tag ^ ignored, -1, region.any(200));
            int oldest = tags.add(tag ^ ignored, ~ignored, buffer);
            int younger = tags.add(tag, -1, region.any(200));
            peer.send(peer.message(null, false, RigTags.message(TagMessage.EAGER, tag, data)));
            TagCqe cqe = tags.next(CqeOpcode.RESP_SEND, TagCompletion.CONSUMED_MSG);
            same(
                    "the CQE's entry, tag and byte count",
                    List.of(oldest, tag, (long) data.length),
                    List.of(cqe.appInfo(), cqe.header().tag(), cqe.byteCnt()));
            buffer.receives(data);
            same(
                    "what could be removed",
                    List.of(true, false, true),
                    List.of(tags.remove(other), tags.remove(oldest), tags.remove(younger)));
        }
    }

    @Holds(
            number = 2,
            says = "A message that matches nothing takes a receive WQE, with its header. A tag that is added before"
                    + " software has told of that message matches nothing until it has.",
            evidence = "The phase count in rdma-core's `tag_matching.md`; UCX's `uct_rc_mlx5_iface_tag_consumed`")
    static void unexpected(Rig rig, Choices any) {
        RigTags tags = new RigTags(rig, context -> {});
        WirePeer peer = rig.peer(tags::serve);
        RigRegion region = rig.region();
        while (any.step()) {
            long tag = any.bits();
            byte[] data = any.bytes(any.from(1, 200));
            byte[] message = RigTags.message(TagMessage.EAGER, tag, data);
            Extent expected = region.any(data.length);
            for (int early = 0; early < 2; early++) {
                Extent buffer = region.any(message.length);
                int index = tags.rq.post(buffer);
                peer.send(peer.message(null, false, message));
                tags.next(CqeOpcode.RESP_SEND, TagCompletion.UNEXPECTED);
                buffer.receives(message);
                tags.rq.release(index);
                if (early == 0) {
                    tags.add(tag, -1, expected);
                }
            }
            tags.seen += 2;
            tags.sync();
            peer.send(peer.message(null, false, message));
            tags.next(CqeOpcode.RESP_SEND, TagCompletion.CONSUMED_MSG);
            expected.receives(data);
        }
    }

    @Holds(
            number = 3,
            needs = "rndv_offload_rc",
            says = "For a rendezvous that matches, the device reads the data into the tag's buffer, and only then"
                    + " sends the request back as its FIN.",
            evidence = "rdma-core's `tag_matching.md`, and its `test_tm_expected_rendezvous`")
    static void rendezvous(Rig rig, Choices any) {
        RigTags tags = new RigTags(rig, context -> {});
        WirePeer peer = rig.peer(tags::serve);
        RigRegion region = rig.region();
        while (any.step()) {
            long tag = any.bits();
            byte[] data = any.bytes(any.from(1, 1024));
            Extent buffer = region.any(data.length);
            int index = tags.add(tag, -1, buffer);
            RendezvousHeader where = new RendezvousHeader()
                    .allocate()
                    .va(any.bits())
                    .rkey((int) any.bits())
                    .length(data.length);
            peer.send(peer.message(null, false, RigTags.message(TagMessage.RENDEZVOUS, tag, Flyweights.bytes(where))));
            same(
                    "the entry",
                    index,
                    tags.next(CqeOpcode.NO_PACKET, TagCompletion.CONSUMED).appInfo());
            List<Packet> requests = peer.take().stream()
                    .filter(packet -> Opcodes.operation(packet.opcode) != BthOperation.ACKNOWLEDGE)
                    .toList();
            that(requests.size() == 1, "the device sent " + requests.size() + " requests, and not the READ alone");
            Packet read = requests.get(0);
            peer.expectOperation(BthOperation.READ_REQUEST, read);
            same(
                    "the READ's address and key",
                    List.of(where.va(), where.rkey()),
                    List.of(read.virtualAddress, read.rkey));
            peer.send(peer.response(read.psn, data));
            same(
                    "the byte count",
                    (long) data.length,
                    tags.next(CqeOpcode.RESP_SEND, TagCompletion.EXPECTED).byteCnt());
            buffer.receives(data);
            Packet fin = peer.take(read.psn + peer.qp.packets(data.length), 1).get(0);
            same("the FIN", RigTags.message(TagMessage.FIN, tag, Flyweights.bytes(where)), WirePeer.payload(fin));
            peer.acknowledge(fin.psn);
        }
    }
}
