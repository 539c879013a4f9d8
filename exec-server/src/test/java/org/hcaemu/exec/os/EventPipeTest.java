package org.hcaemu.exec.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class EventPipeTest {
    private final Reactor reactor = new Reactor();
    private boolean released;
    private final EventPipe pipe = new EventPipe(reactor, Long.BYTES, () -> released = true);

    @AfterEach
    void close() {
        reactor.close();
    }

    private long read() {
        byte[] record = new byte[Long.BYTES];
        assertThat(Libc.read(pipe.reader(), record, record.length)).isEqualTo(record.length);
        return new StructReader(record).u64();
    }

    @Test
    void moreThanThePipeHoldsComeInOrderButForThoseThatAreTakenBack() {
        int count = 30_000;
        LongStream.range(0, count)
                .forEach(i -> pipe.add(new StructWriter().u64(i).toArray()));
        assertThat(read()).isZero();
        assertThat(pipe.withdraw(record -> new StructReader(record).u64() % 2 == 0))
                .isEqualTo(count / 2 - 1);
        assertThat(pipe.unread()).isEqualTo(count / 2);
        for (long i = 1; i < count; i += 2) {
            reactor.poll(0);
            assertThat(read()).isEqualTo(i);
        }
        assertThat(pipe.unread()).isZero();
        Libc.close(pipe.reader());
    }

    @Test
    void itIsReleasedWithItsLastReader() {
        reactor.poll(0);
        assertThat(released).isFalse();
        Libc.close(pipe.reader());
        reactor.poll(0);
        assertThat(released).isTrue();
    }
}
