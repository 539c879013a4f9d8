package org.hcaemu.exec.verbs;

import java.nio.ByteOrder;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.HcaVportContext;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.mkey.OdpCapabilities;
import org.hcaemu.prm.mkey.OdpOperations;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.wire.PortCapability;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;

/** What a program can ask about the adapter and its port. */
final class Queries {
    private static final int QUERY_PORT = 2;
    private static final int QUERY_GID_TABLE = 5;
    private static final int QUERY_GID_ENTRY = 6;
    private static final int QUERY_DEVICE = 1;

    /** CHANGE_PHY_PORT, PORT_ACTIVE_EVENT, SYS_IMAGE_GUID, RC_RNR_NAK_GEN and MEM_MGT_EXTENSIONS. */
    private static final int ALWAYS = 1 << 5 | 1 << 10 | 1 << 11 | 1 << 12 | 1 << 21;

    private static final int BAD_QKEY_COUNTER = 1 << 2;
    /** MEM_WINDOW and MEM_WINDOW_TYPE_2B. */
    private static final int WINDOWS = 1 << 17 | 1 << 24;

    private static final int XRC = 1 << 20;
    /** CM_SUP and IP_BASED_GIDS. */
    private static final int PORT_FLAGS = 1 << 16 | 1 << 26;

    private static final int ATOMIC_HCA = 1;
    private static final int PKEYS = 128;
    private static final int LARGEST_SEND_WQE = 512;
    private static final int EXTENDED_LENGTH = 304;
    private static final int DRIVER_LENGTH = 104;
    private static final int PADDED_CQES = 2;
    private static final int SCATTERS_TO_DCT_CQES = 8;
    private static final int EXPLICIT_AND_IMPLICIT_PAGING = 3;
    private static final int LONGEST_RENDEZVOUS = 64;
    private static final int INFINIBAND = 1;
    private static final int MOST_CQ_COUNT = 0xffff;
    private static final int MOST_CQ_PERIOD = 0xfff;
    private static final int PORT_DOWN = 1;
    private static final int PORT_ACTIVE = 4;
    private static final int LINK_DISABLED = 3;
    private static final int LINK_UP = 5;
    private static final int FOUR_LANES = 2;
    private static final int LANE_OF_25_GBPS = 32;
    private static final int ETHERNET = 2;
    private static final int GRH_REQUIRED = 1;
    private static final int GID_ENTRY = 32;
    private static final int LOOPBACK_INTERFACE = 1;

    private Queries() {}

    static void addTo(Methods methods) {
        methods.command(QUERY_DEVICE, "ibv_query_device", request -> request.answer(device(request.card)));
        methods.command(Methods.EXTENDED | QUERY_DEVICE, "ibv_query_device_ex", Queries::deviceExtended);
        methods.method(Methods.DEVICE, QUERY_PORT, "ibv_query_port", Queries::port);
        methods.method(Methods.DEVICE, QUERY_GID_TABLE, "ibv_query_gid_table", Queries::gidTable);
        methods.method(Methods.DEVICE, QUERY_GID_ENTRY, "ibv_query_gid", Queries::gidEntry);
        methods.method(Methods.DEVICE, Methods.DRIVER, "mlx5dv_query_port", request -> {
            requirePort(request.value(Methods.DRIVER));
            // All that it could tell is about the embedded switch, so no flag is set.
            request.put(Methods.DRIVER + 1, new StructWriter());
        });
    }

    static int mostSendPieces(GeneralCapabilities general) {
        return (Math.min(general.maxWqeSzSq(), LARGEST_SEND_WQE) - ControlSegment.SIZE - RemoteAddressSegment.SIZE)
                / DataSegment.SIZE;
    }

    private static int flags(GeneralCapabilities general) {
        return ALWAYS
                | (general.qkv() ? BAD_QKEY_COUNTER : 0)
                | (general.imaicl() ? WINDOWS : 0)
                | (general.xrc() ? XRC : 0);
    }

    /** A {@code struct ib_uverbs_query_device_resp}. */
    private static StructWriter device(Card card) {
        GeneralCapabilities general = card.capabilities();
        InitSegment versions = card.versions();
        int qps = 1 << general.logMaxQp();
        int keys = 1 << general.logMaxMkey();
        int groups = 1 << general.logMaxMcg();
        int responses = 1 << general.logMaxRaResQp();
        StructWriter out = new StructWriter();
        out.u16(versions.fwRevSubminor()).u16(versions.fwRevMinor()).u32(versions.fwRevMajor());
        out.be64(card.guid()).be64(card.vport().systemImageGuid()).u64(-1).u64(-1L << general.logPgSz());
        out.u32(card.identity().ieeeVendorId()).u32(Card.PCI_DEVICE).u32(0);
        // Linux leaves room for work requests of four WQEBBs.
        out.u32(qps).u32((1 << general.logMaxQpSz()) / 4).u32(flags(general));
        out.u32(mostSendPieces(general)).u32(mostSendPieces(general));
        out.u32(1 << general.logMaxCq())
                .u32((1 << general.logMaxCqSz()) - 1)
                .u32(keys)
                .u32(1 << general.logMaxPd());
        out.u32(1 << general.logMaxRaReqQp())
                .u32(0)
                .u32(responses * qps)
                .u32(responses)
                .u32(0);
        out.u32(general.atomic() ? ATOMIC_HCA : 0)
                .u32(0)
                .u32(0)
                .u32(keys)
                .u32(0)
                .u32(0);
        out.u32(groups).u32(general.maxQpMcg()).u32(groups * general.maxQpMcg());
        out.u32(Integer.MAX_VALUE).u32(0).u32(0);
        out.u32(1 << general.logMaxSrq()).u32((1 << general.logMaxSrqSz()) - 1).u32(SrqObject.mostPieces(general));
        return out.u16(PKEYS)
                .u8(general.localCaAckDelay())
                .u8(general.numPorts())
                .u32(0);
    }

    /** What is about raw packets stays zero. */
    private static void deviceExtended(Request request) {
        GeneralCapabilities general = request.card.capabilities();
        StructWriter out = device(request.card).u32(0).u32(Math.min(EXTENDED_LENGTH, request.length(Request.CORE_OUT)));
        OdpCapabilities paging = request.card.paging();
        out.u64(EXPLICIT_AND_IMPLICIT_PAGING)
                .u32(pagedOperations(paging.rcOdpCaps()))
                .u32(pagedOperations(paging.ucOdpCaps()))
                .u32(pagedOperations(paging.udOdpCaps()))
                .zeros(4);
        out.u64(Long.MAX_VALUE).u64(general.deviceFrequencyKhz()).u64(flags(general));
        request.answer(tagMatching(out.zeros(24), general)
                .u16(MOST_CQ_COUNT)
                .u16(MOST_CQ_PERIOD)
                .u32(0)
                .u64(request.card.deviceMemoryBytes())
                .u32(pagedOperations(paging.xrcOdpCaps())));
        StructWriter own = new StructWriter().u32(0).u32(Math.min(DRIVER_LENGTH, request.driverRoom()));
        own.padTo(60).u32((general.cqe128Always() ? PADDED_CQES : 0) | SCATTERS_TO_DCT_CQES);
        request.driverAnswer(
                own.padTo(100).u8(general.logMaxDciStreamChannels()).u8(general.logMaxDciErroredStreams()));
    }

    /** A {@code struct ib_uverbs_tm_caps}. */
    private static StructWriter tagMatching(StructWriter out, GeneralCapabilities general) {
        if (!general.tagMatching()) {
            return out.zeros(24);
        }
        out.u32(LONGEST_RENDEZVOUS)
                .u32((1 << general.logTagMatchingListSz()) - 1)
                .u32(general.rndvOffloadRc() ? 1 : 0);
        return out.u32(1 << general.logMaxQpSz()).u32(1).u32(0);
    }

    /** The verbs have the adapter's bits in the opposite order. */
    private static int pagedOperations(OdpOperations operations) {
        return Integer.reverse(operations.buffer().getInt(operations.offset(), ByteOrder.BIG_ENDIAN));
    }

    private static void requirePort(long port) {
        Errno.within("port_num", port, Driver.PORT, Driver.PORT);
    }

    /** The same on InfiniBand. */
    private static StructWriter infinibandPort(Card card) {
        HcaVportContext port = card.device().infiniband().query();
        StructWriter out = new StructWriter()
                .u32(port.capMask1() | PortCapability.COMMUNICATION_MANAGEMENT)
                .u32(1 << card.capabilities().logMaxMsg());
        out.u32(port.pkeyViolationCounter()).u32(port.qkeyViolationCounter()).u32(card.gidTableSize());
        out.u16(card.partitionCount()).u16(port.lid()).u16(port.smLid());
        out.u8(port.portState()).u8(PathMtu.BYTES_4096).u8(PathMtu.BYTES_4096);
        out.u8(port.lmc()).u8(1).u8(port.smSl()).u8(port.subnetTimeout()).u8(0);
        return out.u8(FOUR_LANES)
                .u8(LANE_OF_25_GBPS)
                .u8(port.portPhysicalState())
                .u8(INFINIBAND);
    }

    /** A {@code struct ib_uverbs_query_port_resp}. */
    private static void port(Request request) {
        requirePort(request.value(0));
        Card card = request.card;
        if (card.isInfiniband()) {
            request.put(1, infinibandPort(card));
            return;
        }
        boolean up = card.isUp();
        StructWriter out =
                new StructWriter().u32(PORT_FLAGS).u32(1 << card.capabilities().logMaxMsg());
        out.u32(0)
                .u32(card.vport().qkeyViolationCounter())
                .u32(card.gidTableSize())
                .u16(1)
                .u32(0);
        out.u8(up ? PORT_ACTIVE : PORT_DOWN)
                .u8(PathMtu.BYTES_4096)
                .u8(PathMtu.BYTES_4096)
                .zeros(5);
        out.u8(FOUR_LANES)
                .u8(LANE_OF_25_GBPS)
                .u8(up ? LINK_UP : LINK_DISABLED)
                .u8(ETHERNET)
                .u8(GRH_REQUIRED);
        request.put(1, out);
    }

    private static void gidEntry(Request request) {
        requirePort(request.value(0));
        Errno.require(request.value(2) == 0, "flags must be 0");
        int index = Errno.within("the GID index", request.value(1), 0, request.card.gidTableSize() - 1L);
        if (index >= request.card.gidCount()) {
            throw Errno.expected(Errno.ENODATA);
        }
        request.put(3, entry(request.card, index));
    }

    private static void gidTable(Request request) {
        int size = Errno.within("the size of an entry", request.value(0), GID_ENTRY, Libc.PAGE);
        Errno.require(request.value(1, 0) == 0, "flags must be 0");
        Errno.require(
                request.length(2) >= request.card.gidCount() * size,
                "the table has " + request.card.gidCount() + " entries, which do not fit");
        StructWriter out = new StructWriter();
        for (int index = 0; index < request.card.gidCount(); index++) {
            out.bytes(entry(request.card, index).padTo(size).toArray());
        }
        request.put(2, out);
        request.put(3, request.card.gidCount());
    }

    /** A {@code struct ib_uverbs_gid_entry}. */
    private static StructWriter entry(Card card, int index) {
        GidEntry entry = card.gid(index);
        StructWriter out =
                Route.writeGid(new StructWriter(), entry.gid()).u32(index).u32(Driver.PORT);
        return card.isInfiniband()
                ? out.u64(0)
                : out.u32(entry.version() == GidEntry.Version.V1 ? 1 : 2).u32(LOOPBACK_INTERFACE);
    }
}
