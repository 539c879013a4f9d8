package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.fabric.Fault;
import org.hcaemu.host.DriverOptions;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.PagedRegion;
import org.hcaemu.host.verbs.PagesChanged;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.system.verbs.VerbsRig;
import org.hcaemu.testbed.Machine;
import org.hcaemu.testbed.Rack;
import org.hcaemu.trace.Topic;

/** Traffic between paged regions, while frames are lost and pages are evicted at any moment. */
class PagingProperties {
    private static final int PAGE = HostMemory.PAGE_SIZE;
    private static final int MESSAGES = 16;
    /** Each message has its own part of both buffers, which shares pages with its neighbours. */
    private static final int SLOT = 3 * PAGE + 1000;

    private static final int COUNTER = MESSAGES * SLOT;
    private static final int SIZE = COUNTER + Long.BYTES;
    private static final long TIME_LIMIT = 10_000_000_000L;

    private enum Verb {
        SEND,
        WRITE,
        WRITE_IMMEDIATE,
        READ,
        ADD
    }

    /** A host whose adapter may reach a frame that has been the buffer's only while the driver has it mapped. */
    private static final class Side implements Memory {
        final HostMemory ram = new HostMemory();
        final Set<Long> frames = new HashSet<>();
        final Map<Long, Long> mapped = new HashMap<>();
        final List<Long> touchedAbsent = new ArrayList<>();
        final List<WorkCompletion> completions = new ArrayList<>();
        final RdmaDevice device;
        final ProtectionDomain pd;
        final CompletionQueue cq;
        final HostBuffer buffer;
        final PagedRegion region;

        Side(Rack rack, int ordinal, SplittableRandom random) {
            Set<AwkwardMode> modes = EnumSet.allOf(AwkwardMode.class);
            modes.removeIf(mode -> random.nextInt(4) > 0);
            String name = "host" + ordinal;
            AdapterConfig config = AdapterConfig.defaults()
                    .withMac(0x0200_0000_0001L + ordinal)
                    .withSeed(random.nextLong())
                    .withAwkward(modes);
            Machine machine = rack.add(name, config, ram, this).enable();
            rack.connect(machine)
                    .rate(10_000_000_000L)
                    .delay(Duration.ofNanos(random.nextInt(3000)))
                    .inject(Fault.drop().withProbability(random.nextDouble(0.001, 0.04)))
                    .inject(Fault.duplicate().withProbability(0.01))
                    .inject(Fault.reorder(Duration.ofNanos(5000)).withProbability(0.01));
            device = RdmaDevice.open(machine, DriverOptions.defaults(), machine.trace());
            machine.serve(device.driver().interrupts());
            pd = device.allocatePd();
            cq = device.createCq(256);
            buffer = device.allocate(SIZE).put(0, VerbsRig.noise(random.nextLong(), COUNTER));
            region = random.nextBoolean() ? pd.registerPaged(buffer, Access.ALL) : pd.registerImplicit(Access.ALL);
            rack.trace().subscribe(Set.of(Topic.FAULT), (time, source, event) -> {
                if (source.equals(name) && event instanceof PagesChanged changed) {
                    follow(changed);
                }
            });
            region.prefetch(buffer, 0, SIZE, random.nextBoolean());
        }

        private void follow(PagesChanged changed) {
            for (long at = changed.address(); at < changed.address() + changed.pages() * PAGE; at += PAGE) {
                if (changed.change() == PagesChanged.Change.UNMAPPED) {
                    mapped.remove(at);
                } else {
                    mapped.put(at, buffer.deviceAddress(at - buffer.address()));
                }
            }
            frames.addAll(mapped.values());
        }

        void evict(SplittableRandom random) {
            int offset = random.nextInt(SIZE);
            device.paging().evict(buffer, offset, random.nextInt(1, SIZE - offset + 1));
            Arrays.stream(buffer.pageList()).forEach(frames::add);
        }

        void poll() {
            for (WorkCompletion done = cq.poll(); done != null; done = cq.poll()) {
                completions.add(done.check());
            }
        }

        private void check(long address, int length) {
            for (long frame = address & -PAGE; frame < address + length; frame += PAGE) {
                if (frames.contains(frame) && !mapped.containsValue(frame)) {
                    touchedAbsent.add(frame);
                }
            }
        }

        @Override
        public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
            check(address, length);
            return ram.read(address, to, offset, length);
        }

        @Override
        public boolean write(long address, DirectBuffer from, int offset, int length) {
            check(address, length);
            return ram.write(address, from, offset, length);
        }
    }

    @Property(tries = 60, seed = "16", shrinking = ShrinkingMode.OFF)
    void eachMessageArrivesOnceAndWholeAndNoDmaTouchesAnAbsentPage(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Rack rack = Rack.inVirtualTime(seed, LinkLayer.ETHERNET);
        Side a = new Side(rack, 0, random);
        Side b = new Side(rack, 1, random);
        SharedReceiveQueue srq = random.nextBoolean() ? b.pd.createSrq(MESSAGES, 1) : null;
        QueuePair sender = a.pd.createQp(a.cq);
        QueuePair receiver = srq == null ? b.pd.createQp(b.cq) : b.pd.createQp(new QpOptions(QpType.RC, b.cq).srq(srq));
        ConnectionOptions hasty = new ConnectionOptions().timeout(7).rnrRetry(7).minRnrTimer(1);
        sender.connect(receiver, hasty.mtu(256 << random.nextInt(3)));

        // Receives have slots of their own, as an SRQ's may be taken in any order.
        byte[] nearModel = a.buffer.get(0, SIZE);
        byte[] farModel = b.buffer.get(0, SIZE);
        List<byte[]> sent = new ArrayList<>();
        List<Integer> additions = new ArrayList<>();
        int immediates = 0;
        for (int i = 0; i < MESSAGES; i++) {
            Verb verb = Verb.values()[random.nextInt(Verb.values().length)];
            int at = i * SLOT;
            int length = verb == Verb.ADD ? Long.BYTES : random.nextInt(1, SLOT + 1);
            if (verb == Verb.WRITE_IMMEDIATE && srq != null) {
                verb = Verb.WRITE;
            }
            switch (verb) {
                case SEND -> sent.add(Arrays.copyOfRange(nearModel, at, at + length));
                case READ -> System.arraycopy(farModel, at, nearModel, at, length);
                case ADD -> additions.add(at);
                default -> System.arraycopy(nearModel, at, farModel, at, length);
            }
            immediates += verb == Verb.WRITE_IMMEDIATE ? 1 : 0;
            if (verb == Verb.SEND || verb == Verb.WRITE_IMMEDIATE) {
                (srq == null ? receiver.receive() : srq.receive())
                        .piece(b.buffer.address() + at, SLOT, b.region.lkey())
                        .id(at)
                        .post();
            }
            start(sender, verb, b, at)
                    .piece(a.buffer.address() + at, length, a.region.lkey())
                    .id(i)
                    .post();
        }

        a.device.paging().evict(a.buffer, 0, 1);
        run(rack, a, b, random);

        assertThat(a.completions)
                .extracting(WorkCompletion::id)
                .containsExactlyElementsOf(LongStream.range(0, MESSAGES).boxed().toList());
        assertThat(b.completions)
                .extracting(WorkCompletion::id)
                .doesNotHaveDuplicates()
                .hasSize(sent.size() + immediates);
        Iterator<byte[]> messages = sent.iterator();
        b.completions.stream().filter(done -> !done.hasImmediate()).forEach(done -> {
            byte[] message = messages.next();
            assertThat(done.length()).isEqualTo(message.length);
            System.arraycopy(message, 0, farModel, (int) done.id(), message.length);
            // A WQE that an SRQ gave back may have had the start of a longer message.
            int rest = (int) done.id() + message.length;
            if (srq != null) {
                System.arraycopy(b.buffer.get(rest, SLOT - message.length), 0, farModel, rest, SLOT - message.length);
            }
        });
        checkMemory(a, nearModel, b, farModel, additions);
    }

    private static void checkMemory(Side a, byte[] nearModel, Side b, byte[] farModel, List<Integer> additions) {
        for (int i = 0; i < additions.size(); i++) {
            new UnsafeBuffer(nearModel).putLong(additions.get(i), i, ByteOrder.LITTLE_ENDIAN);
        }
        new UnsafeBuffer(farModel).putLong(COUNTER, additions.size(), ByteOrder.LITTLE_ENDIAN);
        assertThat(Arrays.mismatch(a.buffer.get(0, SIZE), nearModel))
                .as("the first wrong byte at the requester")
                .isEqualTo(-1);
        assertThat(Arrays.mismatch(b.buffer.get(0, SIZE), farModel))
                .as("the first wrong byte at the responder")
                .isEqualTo(-1);
        assertThat(a.touchedAbsent).isEmpty();
        assertThat(b.touchedAbsent).isEmpty();
        assertThat(a.device.paging().faults() + b.device.paging().faults()).isPositive();
    }

    private static SendRequest start(QueuePair qp, Verb verb, Side far, int at) {
        RemoteRegion remote = new RemoteRegion(far.buffer.address(), SIZE, far.region.rkey());
        return switch (verb) {
            case SEND -> qp.send();
            case WRITE -> qp.write(remote, at);
            case WRITE_IMMEDIATE -> qp.write(remote, at).immediate(at);
            case READ -> qp.read(remote, at);
            case ADD -> qp.fetchAndAdd(remote, COUNTER, 1);
        };
    }

    /** Between any two steps, a host may evict pages, or begin or cease to be slow with its faults. */
    private static void run(Rack rack, Side a, Side b, SplittableRandom random) {
        int odds = random.nextInt(4, 40);
        for (int evictions = 0; a.completions.size() < MESSAGES && rack.nanoTime() < TIME_LIMIT; ) {
            Side side = random.nextBoolean() ? a : b;
            if (evictions < 100 && random.nextInt(odds) == 0) {
                evictions++;
                side.evict(random);
            }
            if (random.nextInt(40) == 0) {
                side.device.paging().holdFaults();
            } else if (random.nextInt(8) == 0) {
                side.device.paging().releaseFaults();
            }
            rack.advance(rack.nanoTime() + 100_000);
            a.poll();
            b.poll();
        }
        rack.runUntil(rack.nanoTime() + 1_000_000);
        a.poll();
        b.poll();
    }
}
