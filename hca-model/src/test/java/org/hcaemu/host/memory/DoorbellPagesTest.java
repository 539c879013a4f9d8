package org.hcaemu.host.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Test;

class DoorbellPagesTest {
    private final AddressSpace space = new AddressSpace(new HostMemory(), 64);
    private final Trace trace = new Trace(new VirtualClock());
    private final DoorbellPages pages = new DoorbellPages(space, trace);

    @Test
    void recordsShareAPageWhichGoesWithTheLast() {
        List<DoorbellRecord> records =
                Stream.generate(pages::allocate).limit(65).toList();
        assertThat(records.stream().map(DoorbellRecord::deviceAddress)).doesNotHaveDuplicates();
        assertThat(pages.mappedPages()).isEqualTo(2);
        records.subList(1, 65).forEach(DoorbellRecord::close);
        assertThat(pages.mappedPages()).isEqualTo(1);
        records.get(0).close();
        assertThat(space.bytesInUse()).isZero();
    }

    @Test
    void aRecordThatIsUsedAgainIsZero() {
        pages.allocate();
        DoorbellRecord first = pages.allocate();
        first.store(QpDoorbellRecord.SEND_COUNTER_OFFSET, 7);
        first.close();
        DoorbellRecord second = pages.allocate();
        assertThat(second.deviceAddress()).isEqualTo(first.deviceAddress());
        assertThat(second.load(new QpDoorbellRecord().allocate()).sendCounter()).isZero();
    }

    @Test
    void anotherPartysPageIsMappedOnceAndKeepsItsOffsets() {
        List<Event> events = new ArrayList<>();
        trace.subscribe(Set.of(Topic.SERVICE), (time, source, event) -> events.add(event));
        DoorbellRecord a = pages.attach(0x7000_0048L);
        DoorbellRecord b = pages.attach(0x7000_0ff8L);
        long page = a.hostAddress() - 0x48;
        assertThat(page % 4096).isZero();
        assertThat(b.hostAddress()).isEqualTo(page + 0xff8);
        a.close();
        assertThat(events).containsExactly(new DoorbellPageChanged(true, 0x7000_0000L, page));
        b.close();
        assertThat(events).last().isEqualTo(new DoorbellPageChanged(false, 0x7000_0000L, page));
    }
}
