package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigSubnet;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.NodeInfo;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.subnet.Mads;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.wire.Lids;
import org.hcaemu.wire.Packet;

@Chapter(
        id = "IB",
        title = "InfiniBand ports",
        needs = {"ib_virt", "rc"})
public final class SubnetRules {
    private static final int FULL_MEMBER = 0x8000;

    private SubnetRules() {}

    @Holds(
            number = 1,
            says = "The port's agent answers a directed SMP from the wire, with or without a QP0: the response"
                    + " returns on the path, and names the port's GUID.",
            evidence = "InfiniBand's directed routes; opensm discovers ports whose host has no `ib_umad`")
    static void agent(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        while (any.step()) {
            int hops = any.from(1, 63);
            Smp get = Mads.smp(MadMethod.GET, SubnetAttribute.NODE_INFO, 0)
                    .mgmtClass(MadClass.SUBNET_DIRECTED)
                    .hopCount(hops)
                    .hopPointer(hops)
                    .drSlid(Lids.PERMISSIVE)
                    .drDlid(Lids.PERMISSIVE)
                    .transactionId(any.bits());
            peer.send(Mads.packet(get, Lids.PERMISSIVE, Lids.PERMISSIVE));
            List<Packet> sent = peer.take();
            same("the number of responses", 1, sent.size());
            Smp response = new Smp().wrap(sent.get(0).payload, 0);
            same(
                    "the response's method, direction, status, transaction and way back",
                    List.of(MadMethod.GET_RESPONSE, true, MadStatus.OK, get.transactionId(), 1),
                    List.of(response.method(), response.returning(), response.status(), response.transactionId(), (int)
                            response.buffer().getByte(Smp.RETURN_PATH_OFFSET + hops)));
            same(
                    "the port's GUID",
                    new RigSubnet(rig).query().portGuid(),
                    Mads.valueOf(response, new NodeInfo()).portGuid());
        }
    }

    @Holds(
            number = 2,
            says = "A new LID shows in the port's context, and raises an event. An active port refuses to be armed,"
                    + " and then takes nothing of that Set.",
            evidence = "InfiniBand's port states; Linux's `handle_port_change`")
    static void states(Rig rig, Choices any) {
        RigSubnet subnet = new RigSubnet(rig);
        while (any.step()) {
            int old = subnet.query().lid();
            int lid = old % (Lids.FIRST_MULTICAST - 1) + 1;
            boolean valid = any.flag();
            same("the status", valid ? MadStatus.OK : MadStatus.BAD_VALUE, subnet.setPort(info -> info.lid(lid)
                    .portState(valid ? 0 : PortState.ARMED)));
            same("the LID", valid ? lid : old, subnet.query().lid());
            same("the port's state", PortState.ACTIVE, subnet.query().portState());
            same(
                    "the list of port events",
                    valid ? List.of(PortChange.LID) : List.of(),
                    rig.events.drain().stream()
                            .filter(eqe -> eqe.eventType() == EventType.PORT_CHANGE)
                            .map(Eqe::eventSubType)
                            .toList());
        }
    }

    @Holds(
            number = 3,
            says = "A QP sends the P_Key at its index. It drops, and the port counts, a packet of another partition"
                    + " or between two limited members.",
            evidence = "InfiniBand's partitions; Linux's `ib_find_cached_pkey` on full and limited members")
    static void partitions(Rig rig, Choices any) {
        RigSubnet subnet = new RigSubnet(rig);
        while (any.step()) {
            int partition = any.from(1, 0x7ffd);
            int own = partition | any.of(0, FULL_MEMBER);
            int theirs = partition + any.of(0, 0, 1) | any.of(0, FULL_MEMBER);
            subnet.setPartitions(Partitions.DEFAULT, own);
            WirePeer peer = rig.peer(context -> context.primaryAddressPath().pkeyIndex(1));
            int before = subnet.query().pkeyViolationCounter();
            peer.qp.rq.post(List.of());
            Packet send = peer.request(BthOperation.SEND_ONLY, new byte[0]);
            send.pkey = theirs;
            peer.send(send);
            boolean admitted = (theirs & ~FULL_MEMBER) == partition && ((own | theirs) & FULL_MEMBER) != 0;
            if (admitted) {
                same("the ACK's P_Key", own, peer.expectAnswer(AethSyndrome.ACK, send.psn).pkey);
            }
            peer.expectSilence();
            same("the new violations", admitted ? 0 : 1, subnet.query().pkeyViolationCounter() - before);
        }
    }

    @Holds(
            number = 4,
            says = "A connected QP drops a packet that is for another LID, that is not from its peer's, or whose"
                    + " variant CRC is wrong.",
            evidence = "InfiniBand's checks of the LRH and of a connection's path")
    static void addresses(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        while (any.step()) {
            int counter = peer.qp.rq.post(List.of());
            Packet send = peer.request(BthOperation.SEND_ONLY, new byte[0]);
            int wrong = any.from(0, 2);
            send.route.destinationAddress ^= wrong == 0 ? 1 : 0;
            send.route.sourceAddress ^= wrong == 1 ? 1 : 0;
            byte[] frame = peer.frame(send);
            frame[frame.length - 1] ^= (byte) (wrong == 2 ? 1 : 0);
            rig.device.frameIn(frame);
            rig.settle();
            peer.expectSilence();
            peer.qp.cq.expectEmpty();

            send.route = rig.port.inbound();
            peer.send(send);
            peer.expectAnswer(AethSyndrome.ACK, send.psn);
            peer.qp.receives(CqeOpcode.RESP_SEND, counter, 0);
        }
    }
}
