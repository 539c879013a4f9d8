package org.hcaemu.kit.storm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Mmio;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Refusal;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigUmem;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.eq.EqDoorbell;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.UarPage;
import org.hcaemu.wire.Route;

/** One adapter's life under hostile input. Any exception that leaves {@link #run} is a fault of the model's. */
public final class Storm {
    private static final int CHECK_EVERY = 64;
    private static final int LAST_BLOWS = 200;

    private final Mangler mangler;
    private final StormDevice device;
    private final Choices any;
    private final Rig rig;
    private final Bystander bystander;
    private final List<Runnable> blows = new ArrayList<>();

    /**
     * The seed decides everything: the link, the awkward modes, whether it is traced, and whether wild addresses are
     * given.
     */
    public Storm(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        boolean fenced = random.nextBoolean();
        Set<AwkwardMode> modes = Arrays.stream(AwkwardMode.values())
                .filter(mode -> random.nextInt(4) == 0)
                .collect(Collectors.toSet());
        mangler = new Mangler(random.nextLong(), fenced);
        device = new StormDevice(
                AdapterConfig.defaults()
                        .withSeed(seed)
                        .withAwkward(modes)
                        .withLink(seed % 4 == 3 ? LinkLayer.INFINIBAND : LinkLayer.ETHERNET),
                fenced,
                random.nextInt(8) == 0);
        any = new Choices(
                () -> Stream.generate(() -> new ScriptStep(random.nextLong())).iterator());
        rig = bringUp(device, any);
        bystander = new Bystander(rig, device);
        List.of(rig.pd, rig.uar, rig.events.number, rig.completions.number).forEach(mangler::learn);

        CommandStorm commands = new CommandStorm(rig, mangler, bystander, fenced);
        KeyStorm keys = new KeyStorm(rig, mangler, fenced);
        QueueStorm queues = new QueueStorm(rig, mangler, keys, bystander);
        Runnable link = rig.port.link == LinkLayer.ETHERNET
                ? new EthernetStorm(rig, mangler, keys)::strike
                : new SubnetStorm(rig, mangler, keys)::strike;
        if (!fenced) {
            new RigUmem(rig).looped();
        }
        weigh(24, queues::send);
        weigh(20, queues::receive);
        weigh(16, commands::strike);
        weigh(12, queues::transition);
        weigh(8, queues::records);
        weigh(8, this::mmio);
        weigh(6, link);
        weigh(10, new DcStorm(rig, mangler, keys)::strike);
        weigh(6, new ExtrasStorm(rig, mangler, keys, device.adapter().bar())::strike);
        weigh(2, queues::create);
        weigh(1, keys::create);
        weigh(1, keys::createPaged);
        weigh(4, new PagingStorm(rig, mangler)::strike);
        weigh(1, this::mend);
        weigh(2, () -> device.pass(1L << mangler.random.nextInt(32)));
    }

    /** Takes this many steps, and then shows that a reset brings the adapter back from anything. */
    public void run(int steps) {
        for (int step = 1; step <= steps; step++) {
            any.step();
            try {
                mangler.oneOf(blows).run();
            } catch (Refusal expected) {
                // An earlier blow may have destroyed or changed any object but the bystander's.
            }
            device.takeFrames();
            device.takeInterrupts();
            if (step % CHECK_EVERY == 0 || step == steps) {
                bystander.check();
            }
        }
        device.keepsAdapter = true;
        for (int i = 0; i < LAST_BLOWS; i++) {
            int offset = mangler.oneOf(List.of(0x10, 0x9c, 0x2000, 0x3000, 0)) + mangler.random.nextInt(-4, 0x70);
            device.adapter().writeConfig(offset, 1 << mangler.random.nextInt(3), (int) mangler.near(0, Integer.SIZE));
            device.adapter().bar().write(offset, 1 << mangler.random.nextInt(4), mangler.near(0, Long.SIZE));
            device.pass(1);
        }
        new Bystander(bringUp(device, any), device).check();
    }

    private static Rig bringUp(StormDevice device, Choices any) {
        Rig rig = new Rig(device, any);
        rig.pageObserver = (address, size) -> device.give(address, size, false);
        rig.start();
        return rig;
    }

    private void weigh(int weight, Runnable blow) {
        blows.addAll(Collections.nCopies(weight, blow));
    }

    /** Spoilt commands turn RoCE off, and change its address. */
    private void mend() {
        if (rig.port.link == LinkLayer.ETHERNET) {
            rig.port.enableRoce(true);
        }
        rig.port.setAddress(rig.port.index, Route.UNTAGGED);
    }

    /** Reads anywhere. Writes anywhere but the bystander's UAR and the init segment, which can reset the adapter. */
    private void mmio() {
        Mmio bar = device.adapter().bar();
        bar.read(mangler.near(mangler.random.nextInt(InitSegment.SIZE), Long.SIZE), 1 << mangler.random.nextInt(4));
        long page = mangler.oneIn(4) ? mangler.near(rig.uar, 14) : rig.uar;
        int offset = mangler.oneOf(List.of(
                UarPage.CQ_ARM_OFFSET,
                UarPage.EQ_ARM_OFFSET,
                UarPage.EQ_UPDATE_OFFSET,
                UarPage.BLUEFLAME_OFFSET,
                mangler.random.nextInt(UarPage.SIZE)));
        Flyweight<?> doorbell = mangler.oneOf(
                        List.<Flyweight<?>>of(new CqArmDoorbell(), new EqDoorbell(), new SendDoorbell()))
                .allocate();
        mangler.spoil(doorbell, 6);
        byte[] bytes = Flyweights.join(
                Flyweights.bytes(doorbell), mangler.garbage(mangler.oneIn(4) ? mangler.random.nextInt(300) : 0));
        if (page != 0 && page != bystander.uar && offset + bytes.length <= UarPage.SIZE) {
            device.store((int) page * UarPage.SIZE + offset, bytes);
        }
    }
}
