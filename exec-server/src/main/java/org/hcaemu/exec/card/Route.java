package org.hcaemu.exec.card;

import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.verbs.Gid;

/**
 * The way to a peer, as programs give and take it: an {@code ibv_ah_attr}.
 *
 * @param sourceIndex the entry of the GID table
 * @param rate the limit that was asked for, or 0
 * @param global whether packets have a network header, as they always do on RoCE
 * @param lid on InfiniBand, the peer's
 */
public record Route(
        Gid destination,
        int sourceIndex,
        int flowLabel,
        int hopLimit,
        int trafficClass,
        int serviceLevel,
        int rate,
        boolean global,
        int lid,
        int pathBits) {
    /** The hop limit that Linux's routes have. */
    public static final int HOPS = 64;

    /** The bytes of a {@code struct ib_uverbs_ah_attr}. */
    public static final int AH_ATTR = 32;

    private static final int FLOW_LABEL_MASK = 0xfffff;

    /** The route to an IP address, as the connection manager finds it. */
    public static Route to(Gid address, int sourceIndex, int trafficClass, Card card) {
        boolean roce = !card.isInfiniband();
        int lid = roce ? 0 : (int) Math.max(0, card.neighbours().find(address));
        return new Route(address, sourceIndex, 0, HOPS, trafficClass, 0, 0, roce || address.isMulticast(), lid, 0);
    }

    public static Gid readGid(StructReader in) {
        return new Gid(Long.reverseBytes(in.u64()), Long.reverseBytes(in.u64()));
    }

    public static StructWriter writeGid(StructWriter out, Gid gid) {
        return out.be64(gid.high()).be64(gid.low());
    }

    /** Reads and checks a {@code struct ib_uverbs_ah_attr}. */
    public static Route readAhAttr(StructReader in, Card card) {
        Gid destination = readGid(in);
        int flowLabel = in.u32() & FLOW_LABEL_MASK;
        int source = in.u8();
        int hopLimit = in.u8();
        int trafficClass = in.u8();
        int lid = in.skip(1).u16();
        return rest(in, card, new Route(destination, source, flowLabel, hopLimit, trafficClass, 0, 0, false, lid, 0));
    }

    /** Reads and checks a {@code struct ib_uverbs_qp_dest}. */
    public static Route readQpDest(StructReader in, Card card) {
        Gid destination = readGid(in);
        int flowLabel = in.u32() & FLOW_LABEL_MASK;
        int lid = in.u16();
        int source = in.skip(2).u8();
        return rest(in, card, new Route(destination, source, flowLabel, in.u8(), in.u8(), 0, 0, false, lid, 0));
    }

    /** Both structures end alike. */
    private static Route rest(StructReader in, Card card, Route start) {
        int level = in.u8();
        int pathBits = in.u8();
        int rate = in.u8();
        boolean global = in.u8() != 0;
        Errno.require(global || card.isInfiniband(), "is_global is 0, and RoCE needs a GID");
        Errno.within("port_num", in.u8(), Driver.PORT, Driver.PORT);
        if (!global) {
            return new Route(new Gid(0, 0), 0, 0, 0, 0, level, rate, false, start.lid, pathBits);
        }
        boolean fromIpv4 = card.gid(start.sourceIndex).gid().isIpv4();
        Errno.require(
                card.isInfiniband() || start.destination.isMulticast() || fromIpv4 == start.destination.isIpv4(),
                "GID entry " + start.sourceIndex + " and the destination " + start.destination
                        + " are not both IPv4 or both IPv6");
        return new Route(
                start.destination,
                start.sourceIndex,
                start.flowLabel,
                start.hopLimit,
                start.trafficClass,
                level,
                rate,
                true,
                start.lid,
                pathBits);
    }

    /** Writes a {@code struct ib_uverbs_ah_attr}. */
    public StructWriter writeAhAttr(StructWriter out) {
        writeGid(out, destination).u32(flowLabel).u8(sourceIndex).u8(hopLimit).u8(trafficClass);
        return writeRest(out.u8(0).u16(lid)).u8(0);
    }

    /** Writes a {@code struct ib_uverbs_qp_dest}. */
    public StructWriter writeQpDest(StructWriter out) {
        writeGid(out, destination).u32(flowLabel).u16(lid).u16(0);
        return writeRest(out.u8(sourceIndex).u8(hopLimit).u8(trafficClass));
    }

    private StructWriter writeRest(StructWriter out) {
        return out.u8(serviceLevel).u8(pathBits).u8(rate).u8(global).u8(Driver.PORT);
    }
}
