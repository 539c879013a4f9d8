package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.within;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.AllocUarIn;
import org.hcaemu.prm.command.AllocUarOut;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.QuerySpecialContextsIn;
import org.hcaemu.prm.mkey.QuerySpecialContextsOut;
import org.hcaemu.prm.qp.AllocXrcdIn;
import org.hcaemu.prm.qp.AllocXrcdOut;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.wqe.UarPage;

/** A function that the kit has brought up, with the objects that most rules need. It makes all the others. */
@SuppressWarnings("NullAway.Init") // start() sets what needs a running function
public final class Rig {
    /** The virtual time in which a device must do any work that waits for no timer. */
    public static final long SETTLE_NANOS = 250_000;

    private static final int LOG_SLOT = 20;
    private static final int SLOTS = 1 << 18;
    private static final int FIRST_SLOT = 1 << 12;
    private static final int SCATTER = 40_503;
    private static final long ASYNCHRONOUS =
            ~(1L << EventType.COMP | 1L << EventType.CMD | 1L << EventType.PAGE_REQUEST)
                    & EventType.enumeration().values().stream()
                            .mapToLong(type -> 1L << type.number())
                            .sum();

    public final TestedDevice device;
    public final Choices any;
    public final RigFirmware firmware;
    public final GeneralCapabilities general;

    /** Is told the address and size of each page that is given to the device. */
    public BiConsumer<Long, Integer> pageObserver = (address, size) -> {};

    public int uar;
    public int pd;

    /** Takes the asynchronous events, on vector 0. */
    public RigEq events;

    /** Takes the completion events, on vector 1. */
    public RigEq completions;

    public RigPort port;
    public RigCounters counters;

    final List<RigRegion> regions = new ArrayList<>();
    private int pages;

    /** Resets the device, and brings it as far as the setting of capabilities. */
    public Rig(TestedDevice device, Choices any) {
        this.device = device;
        this.any = any;
        device.reset();
        firmware = new RigFirmware(device);
        firmware.enable();
        general = firmware.capabilities(CapabilityType.GENERAL, new GeneralCapabilities());
    }

    /** Runs INIT_HCA, and makes the common objects. */
    public void start() {
        firmware.init();
        uar = newUar();
        pd = newPd();
        events = new RigEq(this, ASYNCHRONOUS, context -> context.logEqSize(7));
        completions = new RigEq(this, 0, context -> context.intr(1));
        port = new RigPort(this);
        counters = new RigCounters(this);
    }

    public LinkLayer link() {
        return general.portType() == 0 ? LinkLayer.INFINIBAND : LinkLayer.ETHERNET;
    }

    public int newUar() {
        int number =
                firmware.run(new AllocUarIn().allocate(), new AllocUarOut()).uar();
        within("a UAR's number", 1, Integer.MAX_VALUE / UarPage.SIZE, number);
        return number;
    }

    public int newPd() {
        return firmware.run(new AllocPdIn().allocate(), new AllocPdOut()).pd();
    }

    public int newXrcd() {
        return firmware.run(new AllocXrcdIn().allocate(), new AllocXrcdOut()).xrcd();
    }

    public QuerySpecialContextsOut specialKeys() {
        return firmware.run(new QuerySpecialContextsIn().allocate(), new QuerySpecialContextsOut());
    }

    public RigCq cq() {
        return cq(context -> {});
    }

    public RigCq cq(Consumer<CqContext> change) {
        return new RigCq(this, change);
    }

    /** A QP in the reset state, with a CQ of its own. */
    public RigQp qp(Consumer<QpContext> change) {
        return new RigQp(this, cq(), change);
    }

    /** A QP that is connected to itself, and completes on this CQ. */
    public RigQp looped(RigCq cq, Consumer<QpContext> change) {
        RigQp qp = new RigQp(this, cq, change);
        return qp.aimAt(qp).toRts();
    }

    public RigQp looped(Consumer<QpContext> change) {
        return looped(cq(), change);
    }

    /** A QP that is connected to a new one of this device, its {@link RigQp#partner}. Both get the change. */
    public RigQp pair(Consumer<QpContext> change) {
        return pair(qp(change), qp(change));
    }

    public RigQp pair() {
        return pair(context -> {});
    }

    public RigQp pair(RigQp requester, RigQp responder) {
        responder.context.mtu(requester.context.mtu());
        responder.aimAt(requester).toRts();
        return requester.aimAt(responder).toRts();
    }

    /** A QP whose peer, on the wire, is the rule. */
    public WirePeer peer(Consumer<QpContext> change) {
        WirePeer peer = new WirePeer(this, qp(change));
        peer.qp.toRts();
        return peer;
    }

    public WirePeer peer() {
        return peer(context -> {});
    }

    /** A key with all rights, over memory of random content. */
    public RigRegion region() {
        return region(context -> {});
    }

    public RigRegion region(Consumer<MkeyContext> change) {
        return new RigRegion(this, RigRegion.USUAL_BYTES).register(change);
    }

    /** The memory of a ring, which starts at a multiple of 4 KiB in pages of some size. */
    public PagedArea ring(int bytes) {
        int logPage = any.of(0, 0, 1, 2);
        return area(bytes, logPage, any.from(0, (1 << logPage) - 1) << PagedArea.LOG_PAGE);
    }

    public PagedArea area(int bytes, int logPage, int start) {
        return new PagedArea(this, bytes, logPage, start);
    }

    /** The address of a zeroed doorbell record. */
    public long doorbellRecord() {
        return page(1 << PagedArea.LOG_PAGE) + any.from(0, 63) * 64L;
    }

    /** Stores to a UAR, and gives the device time to act. */
    public void doorbell(int page, int offset, byte[] bytes) {
        device.store(page * UarPage.SIZE + offset, bytes);
        settle();
    }

    public void settle() {
        device.pass(SETTLE_NANOS);
    }

    /** Checks that each region holds what its model says. */
    public void checkMemory() {
        regions.forEach(RigRegion::check);
    }

    /** Pages lie above 4 GiB, each alone in a MiB, and in no order. */
    long page(int size) {
        long address = (long) (FIRST_SLOT + (++pages * SCATTER & (SLOTS - 1))) << LOG_SLOT;
        pageObserver.accept(address, size);
        return address;
    }
}
