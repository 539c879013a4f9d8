package org.hcaemu.cli.decode;

import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.prm.wire.LrhNext;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameDissection;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.jspecify.annotations.Nullable;

/** InfiniBand packets, from their LRH to their VCRC. */
final class InfinibandShape implements Shape {
    private static final int LONGEST_PACKET = 4096 + 128;

    @Override
    public String name() {
        return "InfiniBand packet";
    }

    /** An LRH has few fixed bits, so the default partition's key must be where it says that the BTH is. */
    @Override
    public Fit fit(Bytes start, @Nullable Announcement announcement) {
        if (start.length() < Lrh.SIZE + Bth.SIZE || limit(start, announcement) > LONGEST_PACKET) {
            return Fit.NONE;
        }
        Lrh lrh = new Lrh().wrap(start.buffer(), 0);
        Grh grh = new Grh().wrap(start.buffer(), Lrh.SIZE);
        boolean global = lrh.nextHeader() == LrhNext.GRH
                && grh.nextHeader() == IpProtocol.BTH
                && Lrh.SIZE + Grh.SIZE + grh.payloadLength() == lrh.packetLength() * Integer.BYTES;
        Bth bth = new Bth().wrap(start.buffer(), Lrh.SIZE);
        boolean local = lrh.nextHeader() == LrhNext.BTH
                && Opcodes.isValid(bth.opcode())
                && Partitions.match(bth.pkey(), Partitions.DEFAULT);
        return lrh.linkVersion() == 0 && lrh.dlid() != 0 && lrh.slid() != 0 && (global || local)
                ? Fit.CERTAIN
                : Fit.NONE;
    }

    @Override
    public int needs(Bytes start, @Nullable Announcement announcement) {
        return start.length() < Lrh.SIZE ? Lrh.SIZE : limit(start, announcement);
    }

    @Override
    public int limit(Bytes start, @Nullable Announcement announcement) {
        if (start.length() < Lrh.SIZE) {
            return Shape.LARGEST;
        }
        int dwords = new Lrh().wrap(start.buffer(), 0).packetLength();
        return Math.max(dwords * Integer.BYTES + Short.BYTES, Lrh.SIZE + Bth.SIZE);
    }

    @Override
    public Decoded decode(Bytes bytes, @Nullable Announcement announcement) {
        Packet packet = new Packet();
        Decoded decoded = new Decoded("infiniband", bytes)
                .say("InfiniBand: " + FrameDissection.summary(LinkLayer.INFINIBAND, bytes) + ".");
        switch (new PacketCodec().decode(LinkLayer.INFINIBAND, bytes.buffer(), 0, bytes.length(), packet)) {
            case OK -> FrameShape.explain(packet, decoded.say("Both CRCs are right."));
            case BAD_VCRC -> decoded.advise("packet bad vcrc");
            case BAD_ICRC -> decoded.advise("packet bad icrc");
            default -> decoded.advise("packet malformed");
        }
        return FrameShape.show(FrameDissection.parts(LinkLayer.INFINIBAND, bytes), decoded);
    }
}
