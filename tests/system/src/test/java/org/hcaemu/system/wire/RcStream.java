package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.testbed.Host;

/**
 * Seeded messages of every kind in one direction of an RC connection, and the judge of what became of them. Each has
 * slots of its own in both hosts' memory, except that all atomics add 1 to one counter.
 */
final class RcStream {
    private static final int SLOT = 5000;

    private enum Kind {
        SEND,
        WRITE,
        WRITE_IMMEDIATE,
        READ,
        FETCH_ADD
    }

    private record Message(int id, Kind kind, byte[] data) {
        long offset() {
            return Long.BYTES + (long) id * SLOT;
        }

        boolean takesReceive() {
            return kind == Kind.SEND || kind == Kind.WRITE_IMMEDIATE;
        }
    }

    /** One end of a connection. */
    record End(QueuePair qp, CompletionQueue sent, CompletionQueue received) {
        static End on(Host host, int depth, DoorbellStyle doorbell) {
            CompletionQueue sent = host.device().createCq(depth);
            CompletionQueue received = host.device().createCq(depth);
            QpOptions options = new QpOptions(QpType.RC, sent)
                    .receiveCq(received)
                    .sendDepth(depth)
                    .receiveDepth(depth)
                    .doorbell(doorbell)
                    .sqSigAll(true);
            return new End(host.device().allocatePd().createQp(options), sent, received);
        }
    }

    private final End from;
    private final End to;
    private final MemoryRegion local;
    private final MemoryRegion remote;
    private final List<Message> messages = new ArrayList<>();

    RcStream(End from, End to, int count, SplittableRandom random) {
        this.from = from;
        this.to = to;
        local = from.qp.domain().allocateRegion(Long.BYTES + (long) count * SLOT);
        remote = to.qp.domain().allocateRegion(local.length());
        for (int id = 0; id < count; id++) {
            Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
            byte[] data = new byte
                    [kind == Kind.FETCH_ADD ? Long.BYTES : 1 + random.nextInt(random.nextBoolean() ? 64 : SLOT)];
            random.nextBytes(data);
            messages.add(new Message(id, kind, data));
        }
    }

    void postReceives() {
        messages.stream().filter(Message::takesReceive).forEach(message -> to.qp.receive()
                .into(remote, message.offset(), SLOT)
                .id(message.id)
                .post());
    }

    void postSends() {
        for (Message message : messages) {
            (message.kind == Kind.READ ? remote : local).buffer().put(message.offset(), message.data);
            SendRequest request =
                    switch (message.kind) {
                        case SEND -> from.qp.send();
                        case WRITE -> from.qp.write(remote.remote(), message.offset());
                        case WRITE_IMMEDIATE ->
                            from.qp.write(remote.remote(), message.offset()).immediate(message.id);
                        case READ -> from.qp.read(remote.remote(), message.offset());
                        case FETCH_ADD -> from.qp.fetchAndAdd(remote.remote(), 0, 1);
                    };
            request.piece(local.address() + message.offset(), message.data.length, local.lkey())
                    .id(message.id)
                    .post();
        }
    }

    private static List<WorkCompletion> drain(CompletionQueue cq) {
        return Stream.generate(cq::poll)
                .takeWhile(Objects::nonNull)
                .map(WorkCompletion::copy)
                .toList();
    }

    /** Checks everything once all is quiet, and returns whether every message succeeded. */
    boolean verify() {
        List<WorkCompletion> completions = drain(from.sent);
        assertThat(completions)
                .extracting(WorkCompletion::id)
                .isEqualTo(LongStream.range(0, messages.size()).boxed().toList());
        int good =
                (int) completions.stream().takeWhile(WorkCompletion::succeeded).count();
        for (int i = good; i < completions.size(); i++) {
            assertThat(completions.get(i).status())
                    .isEqualTo(i == good ? CompletionStatus.TRANSPORT_RETRY_EXC_ERR : CompletionStatus.WR_FLUSH_ERR);
        }
        assertThat(from.qp.state()).isEqualTo(good == messages.size() ? QpState.RTS : QpState.ERR);
        messages.subList(0, good).stream()
                .filter(message -> message.kind != Kind.FETCH_ADD)
                .forEach(this::verifyData);
        verifyReceives(good);
        verifyAtomics(good);
        return good == messages.size();
    }

    private void verifyData(Message message) {
        MemoryRegion target = message.kind == Kind.READ ? local : remote;
        assertThat(Arrays.mismatch(target.buffer().get(message.offset(), SLOT), Arrays.copyOf(message.data, SLOT)))
                .as("first wrong byte of %s %d", message.kind, message.id)
                .isEqualTo(-1);
    }

    /** A message may arrive although its sender never learns of it, but none arrives twice or out of turn. */
    private void verifyReceives(int good) {
        List<Message> expected = messages.stream().filter(Message::takesReceive).toList();
        Iterator<Message> next = expected.iterator();
        long arrived = 0;
        for (WorkCompletion completion : drain(to.received)) {
            Message message = next.next();
            assertThat(completion.id()).isEqualTo(message.id);
            if (completion.succeeded()) {
                assertThat(completion.length()).isEqualTo(message.data.length);
                assertThat(completion.hasImmediate()).isEqualTo(message.kind == Kind.WRITE_IMMEDIATE);
                verifyData(message);
                arrived++;
            } else {
                assertThat(completion.status()).isEqualTo(CompletionStatus.WR_FLUSH_ERR);
            }
        }
        assertThat(arrived)
                .isGreaterThanOrEqualTo(
                        expected.stream().filter(message -> message.id < good).count());
    }

    private void verifyAtomics(int good) {
        List<Message> atomics = messages.stream()
                .filter(message -> message.kind == Kind.FETCH_ADD)
                .toList();
        long done = 0;
        for (Message atomic : atomics) {
            if (atomic.id < good) {
                assertThat(local.buffer().getLong(atomic.offset()))
                        .as("what atomic %d found", atomic.id)
                        .isEqualTo(done++);
            }
        }
        assertThat(remote.buffer().getLong(0)).isBetween(done, (long) atomics.size());
    }
}
