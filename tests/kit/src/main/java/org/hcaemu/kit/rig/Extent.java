package org.hcaemu.kit.rig;

import java.util.Arrays;
import java.util.List;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.wqe.DataSegment;

/** Bytes of a region, with the key and address by which a WQE or a packet names them. */
public record Extent(RigRegion region, int offset, int length, int key, long address) {
    /** What the model says that they are. */
    public byte[] bytes() {
        return region.modelOf(offset, length);
    }

    /** Tells the model that the device writes these bytes at the start. */
    public void receives(byte[] bytes) {
        region.expect(offset, bytes);
    }

    /** Writes bytes as software does. */
    public Extent holding(byte[] bytes) {
        region.write(offset, bytes);
        return this;
    }

    /** Takes whatever memory holds into the model, where a rule leaves that open, and returns it. */
    public byte[] undefined() {
        receives(region.read(offset, length));
        return bytes();
    }

    /** The same bytes by another name. */
    public Extent as(int otherKey, long otherAddress) {
        return new Extent(region, offset, length, otherKey, otherAddress);
    }

    public DataSegment segment() {
        return new DataSegment().allocate().byteCount(length).lkey(key).addr(address);
    }

    public static byte[] klms(List<Extent> pieces) {
        return pieces.stream()
                .map(piece -> Flyweights.bytes(
                        new Klm().allocate().bcount(piece.length).key(piece.key).va(piece.address)))
                .reduce(new byte[0], Flyweights::join);
    }

    public static byte[] gather(List<Extent> pieces) {
        return pieces.stream().map(Extent::bytes).reduce(new byte[0], Flyweights::join);
    }

    /** Tells the model that the device scatters a message over the pieces. */
    public static void scatter(List<Extent> pieces, byte[] message) {
        int done = 0;
        for (Extent piece : pieces) {
            int step = Math.min(piece.length, message.length - done);
            piece.receives(Arrays.copyOfRange(message, done, done + step));
            done += step;
        }
    }
}
