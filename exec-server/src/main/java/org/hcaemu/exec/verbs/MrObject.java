package org.hcaemu.exec.verbs;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.BitUtil;
import org.hcaemu.exec.card.KeyChanges;
import org.hcaemu.exec.card.Rights;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.WideAccessMode;

/** Registered memory. */
final class MrObject extends KeyObject {
    private static final int REG_MR = 9;
    private static final int REREG_MR = 11;
    private static final int DEREG_MR = 13;
    private static final int REG_DM_MR = 0;
    private static final int ADVISE_MR = 2;
    private static final int QUERY_MR = 3;

    private static final int CHANGE_TRANSLATION = 1;
    private static final int CHANGE_PD = 2;
    private static final int CHANGE_ACCESS = 4;

    /** A key has room for at least this many pages, which is as few as a UMR can write. */
    private static final int PAGES_IN_A_BLOCK = 8;

    /** An implicit region covers all that a process can address, in pieces that a mapping can hold. */
    private static final long ALL_ADDRESSES =
            1L << (System.getProperty("os.arch").equals("amd64") ? 47 : 48);

    private static final long PIECE = 1L << 39;

    private record Range(long start, long length, long iova) {
        boolean isImplicit() {
            return start == 0 && length == -1;
        }

        static Range read(StructReader in) {
            return new Range(in.u64(), in.u64(), in.u64());
        }
    }

    private Range range;
    private PdObject pd;
    private int rights;
    private List<Mapping> memory = List.of();
    private int pageRoom;

    private MrObject(Request request, Range range, PdObject pd, int rights) {
        super(request);
        this.range = range;
        this.pd = pd;
        cover(request, range, pd, rights);
    }

    /** A region of device memory, whose addresses start at 0. */
    private MrObject(Request request, DmObject in) {
        super(request);
        int offset = Errno.within("the offset", request.value(1), 0, in.length);
        range = new Range(0, Errno.within("the length", request.value(2), 0, (long) in.length - offset), 0);
        pd = request.object(3, PdObject.class);
        rights = Rights.checked((int) request.value(4));
        Errno.require((rights & Rights.ZERO_BASED) != 0, "a region of device memory needs IBV_ACCESS_ZERO_BASED");
        Errno.require((rights & (Rights.MW_BIND | Rights.HUGETLB)) == 0, "device memory takes no such access flag");
        CreateMkeyIn creation = new CreateMkeyIn().allocate();
        grant(creation.memoryKeyMkeyEntry(), rights)
                .accessMode1_0(WideAccessMode.MEMIC & 3)
                .accessMode4_2(WideAccessMode.MEMIC >> 2)
                .startAddr(in.buffer.barOffset() + offset)
                .len(range.length());
        create(creation, pd);
        uses(pd, in);
    }

    private static MkeyContext grant(MkeyContext key, int rights) {
        return key.lw((rights & Rights.LOCAL_WRITE) != 0)
                .rw((rights & Rights.REMOTE_WRITE) != 0)
                .rr((rights & Rights.REMOTE_READ) != 0)
                .a((rights & Rights.REMOTE_ATOMIC) != 0);
    }

    static void addTo(Methods methods) {
        methods.method(Methods.MR, REG_DM_MR, "ibv_reg_dm_mr", request -> {
            MrObject region = new MrObject(request, request.object(5, DmObject.class));
            request.add(0, region);
            request.put(6, region.key);
            request.put(7, region.key);
        });
        methods.command(REG_MR, "ibv_reg_mr", request -> {
            StructReader in = request.commandWithAnswer();
            MrObject region = new MrObject(
                    request, Range.read(in), request.context.objects.get(in.u32(), PdObject.class), in.u32());
            request.answer(
                    new StructWriter().u32(request.add(region)).u32(region.key).u32(region.key));
        });
        methods.command(REREG_MR, "ibv_rereg_mr", request -> {
            StructReader in = request.commandWithAnswer();
            request.context.objects.get(in.u32(), MrObject.class).change(request, in);
        });
        methods.command(
                DEREG_MR,
                "ibv_dereg_mr",
                request -> request.context.objects.destroy(request.command().u32(), MrObject.class));
        // Every page is as present as it can be, so there is nothing to prefetch.
        methods.method(Methods.MR, ADVISE_MR, "ibv_advise_mr", request -> request.object(0, PdObject.class));
        methods.method(Methods.MR, QUERY_MR, "ibv_import_mr", request -> {
            MrObject region = request.object(0, MrObject.class);
            request.put(1, region.key);
            request.put(2, region.key);
            request.put(3, region.range.length());
            request.put(4, region.range.iova());
        });
    }

    private void change(Request request, StructReader in) {
        int changes = Errno.within("flags", in.u32(), 1, CHANGE_TRANSLATION | CHANGE_PD | CHANGE_ACCESS);
        Errno.require(
                !memory.isEmpty() || (changes & CHANGE_TRANSLATION) != 0, "a region of device memory can't be changed");
        Range newRange = Range.read(in);
        int newPd = in.u32();
        cover(
                request,
                (changes & CHANGE_TRANSLATION) != 0 ? newRange : range,
                (changes & CHANGE_PD) != 0 ? context.objects.get(newPd, PdObject.class) : pd,
                (changes & CHANGE_ACCESS) != 0 ? in.u32() : rights);
        take(request.mappings);
        request.answer(new StructWriter().u32(key).u32(key));
    }

    /**
     * Pages are as large as the two addresses allow, so their list is short whatever the length. As in Linux, a region
     * keeps its key if that has room for the new list.
     */
    private void cover(Request request, Range newRange, PdObject newPd, int newRights) {
        Rights.checked(newRights);
        int logPage =
                Math.min(Mapping.LOG_LARGEST_PAGE, Long.numberOfTrailingZeros(newRange.start() ^ newRange.iova()));
        Errno.require(logPage >= Rings.LOG_PAGE, "the address and the iova differ within their pages");
        List<Mapping> mapped = map(request, newRange, newRights);
        long[] pages = mapped.stream()
                .map(piece -> piece.pages(logPage))
                .flatMapToLong(Arrays::stream)
                .toArray();
        CreateMkeyIn in = Rings.withPages(
                new CreateMkeyIn(), Arrays.copyOf(pages, BitUtil.align(pages.length, PAGES_IN_A_BLOCK)));
        int listBytes = in.buffer().capacity() - CreateMkeyIn.SIZE;
        MkeyContext wanted = in.translationsOctwordActualSize(listBytes >> Rings.LOG_UNIT)
                .memoryKeyMkeyEntry()
                .accessMode1_0(MkeyAccessMode.MTT)
                .translationsOctwordSize(listBytes >> Rings.LOG_UNIT)
                .logPageSize(logPage)
                .startAddr(newRange.iova())
                .len(newRange.isImplicit() ? ALL_ADDRESSES : newRange.length());
        grant(wanted, newRights);
        if (pages.length <= Math.min(pageRoom, KeyChanges.MOST_PAGES)) {
            card.keyChanges().change(key, wanted.pd(newPd.number()), pages);
        } else {
            create(in, newPd);
            pageRoom = listBytes / Mtt.SIZE;
        }
        memory.forEach(this::unmap);
        stopUsing();
        uses(newPd);
        memory = mapped;
        range = newRange;
        pd = newPd;
        rights = newRights;
    }

    private static List<Mapping> map(Request request, Range range, int rights) {
        if ((rights & Rights.ON_DEMAND) == 0) {
            return List.of(request.map(range.start(), range.length(), Rights.writes(rights)));
        }
        return range.isImplicit()
                ? LongStream.range(0, ALL_ADDRESSES / PIECE)
                        .mapToObj(i -> request.mapOnDemand(i * PIECE, PIECE))
                        .toList()
                : List.of(request.mapOnDemand(range.start(), range.length()));
    }
}
