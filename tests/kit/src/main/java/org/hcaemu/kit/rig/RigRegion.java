package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.DestroyMkeyIn;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;

/** Memory under a key, with a model of what it must hold. The model also covers a margin on either side. */
public final class RigRegion {
    /** The bytes of a region, unless a rule wants another size. */
    public static final int USUAL_BYTES = 14 << 10;

    /** The longest message that fits in such a region, with gaps between its pieces. */
    public static final int LONGEST = USUAL_BYTES - 1024;

    /** In a key's context, lets any QP use it. */
    public static final int ANY_QP = Wrapping.to24(-1);

    private static final int MARGIN = 64;

    public final MkeyContext context = new MkeyContext().allocate();
    public final PagedArea area;
    public final int length;
    public final long address;
    public int key;
    private final Rig rig;
    private final byte[] model;

    /** Memory that has no key yet. Its address is a multiple of 8. */
    public RigRegion(Rig rig, int length) {
        this(rig, length, rig.any.of(0, 0, 1), rig.any.from(0, 255) * Long.BYTES);
    }

    /** Memory whose lower margin starts at this offset of its first page. */
    public RigRegion(Rig rig, int length, int logPage, int start) {
        this.rig = rig;
        this.length = length;
        model = rig.any.bytes(length + 2 * MARGIN);
        area = rig.area(model.length, logPage, start);
        address = 0x7f00_0000_0000L + ((long) rig.regions.size() << 24) + start + MARGIN;
        rig.device.note("fill a buffer");
        area.write(0, model);
        rig.regions.add(this);
        allRights(rig, context)
                .accessMode1_0(MkeyAccessMode.MTT)
                .startAddr(address)
                .len(length)
                .logPageSize(PagedArea.LOG_PAGE + logPage)
                .translationsOctwordSize((area.pages.length + 1) / 2);
    }

    /** Fills in what most keys have in common. */
    public static MkeyContext allRights(Rig rig, MkeyContext context) {
        return context.lr(true)
                .lw(true)
                .rr(true)
                .rw(true)
                .a(rig.general.atomic())
                .qpn(ANY_QP)
                .pd(rig.pd)
                .mkey7_0(rig.any.from(0, 0xff));
    }

    /** Runs CREATE_MKEY with a list of MTTs or KLMs, and returns the key. */
    public static int createKey(Rig rig, MkeyContext context, byte[] translations) {
        int octwords = (translations.length + Klm.SIZE - 1) / Klm.SIZE;
        CreateMkeyIn in = new CreateMkeyIn().allocate().translationsOctwordActualSize(octwords);
        in.memoryKeyMkeyEntry().copy(context);
        return keyOf(
                rig.firmware
                        .run(in, Arrays.copyOf(translations, octwords * Klm.SIZE), new CreateMkeyOut())
                        .mkeyIndex(),
                context.mkey7_0());
    }

    public static int keyOf(int index, int variant) {
        return new MemoryKey().allocate().index(index).variant(variant).buffer().getInt(0, ByteOrder.BIG_ENDIAN);
    }

    public static int indexOf(int key) {
        return Flyweights.over(ByteBuffer.allocate(Integer.BYTES).putInt(key).array(), new MemoryKey())
                .index();
    }

    public RigRegion register(Consumer<MkeyContext> change) {
        change.accept(context);
        key = createKey(rig, context, mtts());
        return this;
    }

    public byte[] mtts() {
        return area.mtts();
    }

    public int offsetInArea(int offset) {
        return MARGIN + offset;
    }

    public void destroy() {
        rig.firmware.run(new DestroyMkeyIn().allocate().mkeyIndex(indexOf(key)));
    }

    public long physical(int offset) {
        return area.address(MARGIN + offset);
    }

    public Extent at(int offset, int bytes) {
        return new Extent(this, offset, bytes, key, address + offset);
    }

    /** This many bytes, often at the start or the end. */
    public Extent any(int bytes) {
        return at(rig.any.of(0, length - bytes, rig.any.from(0, length - bytes)), bytes);
    }

    /** An atomic's operand. */
    public Extent aligned(int bytes) {
        return at(rig.any.from(0, length / bytes - 1) * bytes, bytes);
    }

    /** Up to this many pieces that are not empty, lie apart, and have these bytes in all. */
    public List<Extent> pieces(int bytes, int most) {
        List<Extent> pieces = new ArrayList<>();
        int count = Math.min(bytes, rig.any.from(1, most));
        int gap = (length - bytes) / (count + 1);
        int offset = 0;
        for (int left = bytes; count > 0; count--) {
            int size = count == 1 ? left : rig.any.from(1, left - count + 1);
            offset += rig.any.from(0, gap);
            pieces.add(0, at(offset, size));
            offset += size;
            left -= size;
        }
        return pieces;
    }

    byte[] modelOf(int offset, int bytes) {
        return Arrays.copyOfRange(model, MARGIN + offset, MARGIN + offset + bytes);
    }

    void expect(int offset, byte[] bytes) {
        System.arraycopy(bytes, 0, model, MARGIN + offset, bytes.length);
    }

    byte[] read(int offset, int bytes) {
        return area.read(MARGIN + offset, bytes);
    }

    void write(int offset, byte[] bytes) {
        expect(offset, bytes);
        area.write(MARGIN + offset, bytes);
    }

    void check() {
        rig.device.note("check a buffer");
        byte[] seen = area.read(0, model.length);
        int at = Arrays.mismatch(model, seen);
        if (at >= 0) {
            same(
                    "the byte at offset " + (at - MARGIN) + " of the buffer at 0x" + Long.toHexString(address),
                    model[at] & 0xff,
                    seen[at] & 0xff);
        }
    }
}
