package org.hcaemu.kit.rig;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.command.AllocTransportDomainIn;
import org.hcaemu.prm.command.AllocTransportDomainOut;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateRqOut;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.ethernet.CreateSqOut;
import org.hcaemu.prm.ethernet.CreateTirIn;
import org.hcaemu.prm.ethernet.CreateTirOut;
import org.hcaemu.prm.ethernet.CreateTisIn;
import org.hcaemu.prm.ethernet.CreateTisOut;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.ModifyRqIn;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.ethernet.SqContext;
import org.hcaemu.prm.ethernet.TirContext;
import org.hcaemu.prm.steering.CreateFlowGroupIn;
import org.hcaemu.prm.steering.CreateFlowGroupOut;
import org.hcaemu.prm.steering.CreateFlowTableIn;
import org.hcaemu.prm.steering.CreateFlowTableOut;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowContext;
import org.hcaemu.prm.steering.FlowDestination;
import org.hcaemu.prm.steering.FlowDestinationType;
import org.hcaemu.prm.steering.MatchCriteria;
import org.hcaemu.prm.steering.MatchHeaders;
import org.hcaemu.prm.steering.MatchParameters;
import org.hcaemu.prm.steering.SetFlowTableRootIn;
import org.hcaemu.prm.steering.SetFteIn;
import org.hcaemu.prm.steering.SetFteOut;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.jspecify.annotations.Nullable;

/** The objects of an Ethernet driver, in one transport domain. */
public final class RigEthernet {
    private static final int LOG_ENTRIES = 5;
    private static final int LOG_RECEIVE_STRIDE = 5;
    private static final int LOG_BLOCK = 6;
    private static final int INLINE_HEADER = 18;

    /** An RQ that is ready, with its CQ and a TIR that leads to it. */
    public record Inlet(int number, int tir, RigReceiveQueue rq, RigCq cq) {}

    private final Rig rig;
    private final int domain;

    public RigEthernet(Rig rig) {
        this.rig = rig;
        domain = rig.firmware
                .run(new AllocTransportDomainIn().allocate(), new AllocTransportDomainOut())
                .transportDomain();
    }

    /** An SQ that is ready. */
    public RigSendQueue sq(RigCq cq) {
        return sq(cq, context -> {});
    }

    public RigSendQueue sq(RigCq cq, Consumer<SqContext> change) {
        CreateTisIn tis = new CreateTisIn().allocate();
        tis.ctx().transportDomain(domain);
        CreateSqIn in = new CreateSqIn().allocate();
        WorkQueue wq = in.ctx()
                .cqn(cq.number)
                .flushInErrorEn(true)
                .minWqeInlineMode(InlineMode.L2)
                .tisLstSz(1)
                .tisNum0(rig.firmware.run(tis, new CreateTisOut()).tisn())
                .wq()
                .uarPage(rig.uar);
        PagedArea area = place(wq, LOG_BLOCK);
        change.accept(in.ctx());
        int number = rig.firmware.run(in, area.pageList(), new CreateSqOut()).sqn();
        ModifySqIn ready = new ModifySqIn().allocate().sqn(number);
        ready.ctx().state(EthernetQueueState.RDY);
        rig.firmware.run(ready);
        return new RigSendQueue(rig, number, rig.uar, area, 1 << LOG_ENTRIES, wq.dbrAddr());
    }

    /** The WQE of a frame, whose link header is inline and whose rest is copied to a region. */
    public static RawWqe send(byte[] frame, RigRegion region) {
        EthernetSegment segment = new EthernetSegment().allocate().inlineHeaderSize(INLINE_HEADER);
        byte[] head = Flyweights.join(
                Flyweights.bytes(segment.buffer(), 0, EthernetSegment.INLINE_HEADER_OFFSET),
                Arrays.copyOf(frame, INLINE_HEADER));
        List<Extent> pieces = region.pieces(frame.length - INLINE_HEADER, 3);
        int at = INLINE_HEADER;
        for (Extent piece : pieces) {
            piece.holding(Arrays.copyOfRange(frame, at, at + piece.length()));
            at += piece.length();
        }
        return new RawWqe(WqeOpcode.SEND).add(head).data(pieces);
    }

    public Inlet inlet() {
        return inlet(context -> {});
    }

    public Inlet inlet(Consumer<CqContext> change) {
        RigCq cq = rig.cq(change);
        CreateRqIn in = new CreateRqIn().allocate();
        WorkQueue wq = in.ctx()
                .cqn(cq.number)
                .vsd(true)
                .flushInErrorEn(true)
                .counterSetId(rig.counters.number)
                .wq();
        PagedArea area = place(wq, LOG_RECEIVE_STRIDE);
        int number = rig.firmware.run(in, area.pageList(), new CreateRqOut()).rqn();
        ModifyRqIn ready = new ModifyRqIn().allocate().rqn(number);
        ready.ctx().state(EthernetQueueState.RDY);
        rig.firmware.run(ready);
        RigReceiveQueue rq = new RigReceiveQueue(rig, area, LOG_ENTRIES, LOG_RECEIVE_STRIDE, wq.dbrAddr(), false);
        return new Inlet(number, tir(context -> context.inlineRqn(number)), rq, cq);
    }

    public int tir(Consumer<TirContext> change) {
        CreateTirIn in = new CreateTirIn().allocate();
        change.accept(in.ctx().transportDomain(domain));
        return rig.firmware.run(in, new CreateTirOut()).tirn();
    }

    /** A receive table of 16 entries. That of level 0 becomes the root. */
    public int table(int level) {
        CreateFlowTableIn in = new CreateFlowTableIn().allocate();
        in.flowTableContext().level(level).logSize(4);
        int table = rig.firmware.run(in, new CreateFlowTableOut()).tableId();
        if (level == 0) {
            rig.firmware.run(new SetFlowTableRootIn().allocate().tableId(table));
        }
        return table;
    }

    public int group(int table, int first, int last, Consumer<MatchHeaders> mask) {
        CreateFlowGroupIn in = new CreateFlowGroupIn()
                .allocate()
                .tableId(table)
                .startFlowIndex(first)
                .endFlowIndex(last);
        mask.accept(in.matchCriteria().outerHeaders());
        boolean masks = !Arrays.equals(Flyweights.bytes(in.matchCriteria()), new byte[MatchParameters.SIZE]);
        return rig.firmware
                .run(in.matchCriteriaEnable(masks ? 1 << MatchCriteria.OUTER_HEADERS : 0), new CreateFlowGroupOut())
                .groupId();
    }

    /** Sets an entry that forwards to a destination, or drops if there is none. */
    public void entry(
            int table, int group, int index, @Nullable FlowDestination destination, Consumer<FlowContext> change) {
        SetFteIn in = new SetFteIn().allocate().tableId(table).flowIndex(index);
        change.accept(in.flowContext()
                .groupId(group)
                .action(destination == null ? FlowAction.DROP : FlowAction.FWD_DEST)
                .destinationListSize(destination == null ? 0 : 1));
        rig.firmware.run(in, destination == null ? new byte[0] : Flyweights.bytes(destination), new SetFteOut());
    }

    public static FlowDestination destination(int type, int number) {
        return new FlowDestination().allocate().destinationType(type).destinationId(number);
    }

    /** Sends all frames to a TIR. */
    public void catchAll(int tir) {
        int table = table(0);
        entry(table, group(table, 0, 0, mask -> {}), 0, destination(FlowDestinationType.TIR, tir), context -> {});
    }

    /** A UDP datagram over IPv4, without a UDP checksum, in a frame of this length. */
    public byte[] frame(boolean inbound, int port, int length) {
        byte[] frame = rig.any.bytes(length);
        UnsafeBuffer buffer = new UnsafeBuffer(frame);
        new EthernetHeader()
                .wrap(buffer, 0)
                .dmac(inbound ? rig.port.mac : RigPort.PEER_MAC)
                .smac(inbound ? RigPort.PEER_MAC : rig.port.mac)
                .ethertype(EtherType.IPV4);
        Ipv4Header ip = new Ipv4Header()
                .wrap(buffer, EthernetHeader.SIZE)
                .clear()
                .version(4)
                .ihl(5)
                .ttl(64)
                .protocol(IpProtocol.UDP)
                .totalLength(length - EthernetHeader.SIZE)
                .sourceIp((int) rig.any.bits())
                .destinationIp(0xc6336401);
        int sum = 0;
        for (int at = 0; at < Ipv4Header.SIZE; at += Short.BYTES) {
            sum += Short.toUnsignedInt(buffer.getShort(ip.offset() + at, ByteOrder.BIG_ENDIAN));
        }
        ip.checksum(Wrapping.to16(~((sum - 1) % 0xffff + 1)));
        new UdpHeader()
                .wrap(buffer, ip.offset() + Ipv4Header.SIZE)
                .destinationPort(port)
                .checksum(0)
                .length(ip.totalLength() - Ipv4Header.SIZE);
        return frame;
    }

    private PagedArea place(WorkQueue wq, int logStride) {
        PagedArea area = rig.area(1 << (LOG_ENTRIES + logStride), 0, 0);
        wq.wqType(WqType.CYCLIC)
                .pd(rig.pd)
                .logWqSz(LOG_ENTRIES)
                .logWqStride(logStride)
                .dbrAddr(rig.doorbellRecord());
        return area;
    }
}
