package org.hcaemu.exec.card;

import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.verbs.Gid;

/**
 * The way to a peer, as programs give and take it: the {@code ibv_ah_attr} of RoCE.
 *
 * @param sourceIndex the entry of the GID table
 * @param rate the limit that was asked for, or 0
 */
public record Route(
        Gid destination, int sourceIndex, int flowLabel, int hopLimit, int trafficClass, int serviceLevel, int rate) {
    /** The hop limit that Linux's routes have. */
    public static final int HOPS = 64;

    /** The bytes of a {@code struct ib_uverbs_ah_attr}. */
    public static final int AH_ATTR = 32;

    private static final int FLOW_LABEL_MASK = 0xfffff;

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
        int level = in.skip(3).u8();
        return new Route(
                        destination,
                        source,
                        flowLabel,
                        hopLimit,
                        trafficClass,
                        level,
                        in.skip(1).u8())
                .checked(in, card);
    }

    /** Reads and checks a {@code struct ib_uverbs_qp_dest}. */
    public static Route readQpDest(StructReader in, Card card) {
        Gid destination = readGid(in);
        int flowLabel = in.u32() & FLOW_LABEL_MASK;
        int source = in.skip(4).u8();
        return new Route(
                        destination,
                        source,
                        flowLabel,
                        in.u8(),
                        in.u8(),
                        in.u8(),
                        in.skip(1).u8())
                .checked(in, card);
    }

    /** Both structures go on with {@code is_global} and {@code port_num}. */
    private Route checked(StructReader in, Card card) {
        Errno.require(in.u8() != 0, "is_global is 0, and RoCE needs a GID");
        Errno.within("port_num", in.u8(), Driver.PORT, Driver.PORT);
        Errno.require(
                destination.isMulticast() || card.gid(sourceIndex).gid().isIpv4() == destination.isIpv4(),
                "GID entry " + sourceIndex + " and the destination " + destination + " are not both IPv4 or both IPv6");
        card.gid(sourceIndex);
        return this;
    }

    /** Writes a {@code struct ib_uverbs_ah_attr}. */
    public StructWriter writeAhAttr(StructWriter out) {
        writeGid(out, destination)
                .u32(flowLabel)
                .u8(sourceIndex)
                .u8(hopLimit)
                .u8(trafficClass)
                .u8(0);
        return out.u16(0)
                .u8(serviceLevel)
                .u8(0)
                .u8(rate)
                .u8(true)
                .u8(Driver.PORT)
                .u8(0);
    }

    /** Writes a {@code struct ib_uverbs_qp_dest}. */
    public StructWriter writeQpDest(StructWriter out) {
        writeGid(out, destination)
                .u32(flowLabel)
                .u32(0)
                .u8(sourceIndex)
                .u8(hopLimit)
                .u8(trafficClass);
        return out.u8(serviceLevel).u8(0).u8(rate).u8(true).u8(Driver.PORT);
    }
}
