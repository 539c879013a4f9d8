package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendOptions;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.TirOptions;
import org.hcaemu.prm.ethernet.MiniCqeFormat;

class EthernetProperties {
    private static final int[] FORMATS = {MiniCqeFormat.HASH, MiniCqeFormat.CSUM, MiniCqeFormat.CSUM_STRIDX};

    /** Each burst fits the queue, whatever its kind, so none may be lost. */
    @Property(tries = 60, seed = "5")
    void everyKindOfQueueDeliversEachFrameOnceAndInOrder(@ForAll long seed, @ForAll Set<AwkwardMode> awkward) {
        Random random = new Random(seed);
        RawReceiveOptions options = new RawReceiveOptions()
                .buffers(32, 2048)
                .linked(random.nextBoolean())
                .pieces(1 + random.nextInt(4))
                .reservedLkey(random.nextBoolean());
        if (random.nextBoolean()) {
            options.striding(64 << random.nextInt(3)).twoByteShift(random.nextBoolean());
        }
        if (random.nextBoolean()) {
            options.compress(FORMATS[random.nextInt(FORMATS.length)]);
        }
        try (NicRig rig = new NicRig(awkward)) {
            RawReceiveQueue rq = rig.receiveAll(options);
            RawSendQueue sq = rig.nic.createSendQueue(new RawSendOptions().domain(rig.nic.createTransportDomain()));
            for (int burst = 0; burst < 8; burst++) {
                List<byte[]> frames = random.ints(1 + random.nextInt(31), 60, 1500)
                        .mapToObj(NicRig::frameOf)
                        .toList();
                if (random.nextBoolean()) {
                    sq.frames(frames).post();
                } else {
                    frames.forEach(frame ->
                            sq.frame(frame).inlineHeader(random.nextInt(60)).enqueue());
                }
                rig.drain(sq.ringDoorbell()).forEach(FrameCompletion::check);

                assertThat(rig.frames(rq)).containsExactlyElementsOf(frames);
            }
        }
    }

    /** Frames are cut short and have header bytes replaced, so that the parser meets every kind of lie. */
    @Property(tries = 10, seed = "6")
    void damagedFramesPassBothWaysUnharmed(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] telling = {0, 6, 17, 43, 44, 50, 60, 0x45, 0x4f, 0x60, (byte) 0x81, (byte) 0xff};
        List<FrameBuilder> sound =
                List.of(NicRig.tcp(), NicRig.udp().vlan(1), NicRig.ipv6(NicRig.tcp()), NicRig.ipv6(NicRig.udp()));
        try (NicRig rig = new NicRig()) {
            RawReceiveQueue rq = rig.nic.createReceiveQueue();
            TirOptions rss = TirOptions.rss(List.of(rq))
                    .fields(random.nextInt(2), random.nextInt(2), 0x1f)
                    .symmetric(true);
            rig.nic.receive(rig.nic.createTir(rss), Nic.Filter.PROMISCUOUS);
            RawSendQueue sq = rig.nic.createSendQueue();
            for (int i = 0; i < 500; i++) {
                byte[] whole = sound.get(random.nextInt(sound.size())).bytes();
                random.ints(random.nextInt(12), 12, 70)
                        .forEach(at -> whole[at] = telling[random.nextInt(telling.length)]);
                byte[] frame = Arrays.copyOf(whole, 14 + random.nextInt(whole.length - 13));
                rig.arrive(frame);
                assertThat(rq.receive()).isEqualTo(frame);

                sq.frame(frame).checksums(true, true).post().await().check();
                sq.frame(frame)
                        .segment(14 + random.nextInt(frame.length - 13), 1 + random.nextInt(64))
                        .post()
                        .await()
                        .check();
            }
        }
    }
}
