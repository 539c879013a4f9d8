package org.hcaemu.host.verbs;

import java.util.List;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyAccessMode;

/** A key that joins parts of other regions into one range, whose addresses start at 0. */
public final class IndirectRegion extends Region {
    /** A part of a region, of at most 2 GiB. */
    public record Part(Region region, long offset, long length) {
        public Part {
            Checks.requireRange(offset, length, region.length(), region);
            if (length == 0 || length > 1L << (Integer.SIZE - 1)) {
                throw new IllegalArgumentException("a part has 1 byte to 2 GiB, not " + length);
            }
        }

        void writeTo(Klm klm) {
            klm.bcount(length).key(region.lkey()).va(region.address() + offset);
        }
    }

    private final List<Part> parts;

    IndirectRegion(ProtectionDomain domain, List<Part> parts, Set<Access> access) {
        super(domain, input(domain, parts, access), key -> {});
        this.parts = parts;
        parts.forEach(part -> part.region().hold());
    }

    @Override
    void releaseMemory() {
        parts.forEach(part -> part.region().letGo());
    }

    @Override
    boolean writeBehind(long offset, DirectBuffer from, int index, int count) {
        long skip = offset;
        int done = 0;
        for (int i = 0; done < count; i++) {
            Part part = parts.get(i);
            int step = (int) Math.max(0, Math.min(count - done, part.length() - skip));
            if (step > 0 && !part.region().write(part.offset() + skip, from, index + done, step)) {
                return false;
            }
            skip = Math.max(0, skip - part.length());
            done += step;
        }
        return true;
    }

    private static CreateMkeyIn input(ProtectionDomain domain, List<Part> parts, Set<Access> access) {
        if (parts.isEmpty()) {
            throw new IllegalArgumentException("an indirect region has at least one part");
        }
        CreateMkeyIn in = translatedKey(MkeyAccessMode.KLMS, parts.size() * Klm.SIZE, access);
        in.memoryKeyMkeyEntry().len(parts.stream().mapToLong(Part::length).sum());
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).region().requireUsableIn(domain.scope);
            parts.get(i).writeTo(new Klm().wrap(in.buffer(), CreateMkeyIn.KLM_PAS_MTT_OFFSET + i * Klm.SIZE));
        }
        return in;
    }
}
