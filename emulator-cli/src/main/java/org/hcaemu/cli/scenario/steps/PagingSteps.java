package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.PagedRegion;
import org.hcaemu.host.verbs.Region;

/** The operating system's part in on-demand paging. */
public final class PagingSteps implements Family {
    /** Part of a buffer. */
    private record Range(Declared<Buffers.Buffer> buffer, long offset, long length) {
        static Range of(Keys keys, Scope scope) {
            Declared<Buffers.Buffer> buffer = scope.find(Buffers.BUFFER, keys.get("at"));
            long size = Buffers.sizeOf(buffer.keys());
            long offset = keys.number("offset", 0, 0, size - 1);
            return new Range(buffer, offset, keys.number("length", size - offset, 1, size - offset));
        }

        HostBuffer bytes() {
            return buffer.get().bytes();
        }
    }

    @Override
    public List<String> signatures() {
        return List.of(
                "evict: at offset length",
                "prefetch: at offset length key writable",
                "expect_pages: at offset length key present",
                "hold_faults: host",
                "release_faults: host",
                "expect_faults: host count");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        return keys.name().endsWith("_faults") ? onFaults(keys, scope) : onPages(keys, scope);
    }

    private static Runnable onFaults(Keys keys, Scope scope) {
        ScenarioHost host = scope.host(keys);
        if (keys.name().equals("expect_faults")) {
            Bounds count = Bounds.of(keys.get("count"), scope);
            return () -> count.expect(host.device().paging().faults(), "the count of page faults");
        }
        return keys.name().equals("hold_faults")
                ? () -> host.device().paging().holdFaults()
                : () -> host.device().paging().releaseFaults();
    }

    private static Runnable onPages(Keys keys, Scope scope) {
        Range range = Range.of(keys, scope);
        if (keys.name().equals("evict")) {
            return () -> range.buffer().host().device().paging().evict(range.bytes(), range.offset(), range.length());
        }
        Supplier<PagedRegion> region = regionOf(keys, range.buffer(), scope);
        if (keys.name().equals("prefetch")) {
            boolean writable = keys.flag("writable", true);
            return () -> region.get().prefetch(range.bytes(), range.offset(), range.length(), writable);
        }
        Bounds present = Bounds.of(keys.get("present"), scope);
        return () -> present.expect(
                region.get().presentPages(range.bytes(), range.offset(), range.length()), "the count of present pages");
    }

    private static Supplier<PagedRegion> regionOf(Keys keys, Declared<Buffers.Buffer> buffer, Scope scope) {
        if (keys.has("key")) {
            Declared<Region> key = MemoryKeys.named(keys, buffer.host(), scope, "implicit");
            return () -> (PagedRegion) key.get();
        }
        if (!buffer.keys().flag("paged", false)) {
            throw keys.get("at").error(keys.name() + " needs a buffer with 'paged: true', or an implicit 'key'");
        }
        return () -> (PagedRegion) buffer.get().region();
    }
}
