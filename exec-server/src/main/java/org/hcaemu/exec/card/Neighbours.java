package org.hcaemu.exec.card;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.prm.wire.ArpOperation;
import org.hcaemu.prm.wire.ArpPacket;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.wire.Lids;
import org.jspecify.annotations.Nullable;

/**
 * Finds the MAC address or LID of an IP address. The server's own adapters are known; on an outside network it speaks
 * ARP.
 */
public final class Neighbours {
    public static final long UNKNOWN = -1;

    private static final long BROADCAST = 0xffff_ffff_ffffL;
    private static final long LINK_LOCAL = 0xfe80L << 48;
    private static final int ETHERNET = 1;
    private static final int MAC_BYTES = 6;
    private static final int SHORTEST_FRAME = 60;
    private static final int QUESTIONS = 10;
    private static final long ANSWER_TIME = TimeUnit.MILLISECONDS.toNanos(100);

    private final @Nullable Nic nic;
    private final Driver driver;
    private final Gid own;
    private final Map<Gid, Long> known;
    private final Map<Gid, Long> learned = new HashMap<>();
    private @Nullable RawSendQueue outgoing;
    private @Nullable RawReceiveQueue incoming;

    /** On InfiniBand there is no NIC. */
    Neighbours(@Nullable Nic nic, Driver driver, Gid own, Map<Gid, Long> known) {
        this.nic = nic;
        this.driver = driver;
        this.own = own;
        this.known = known;
    }

    /** Asks and answers by ARP from now on, and tells the network where the adapter is. */
    public void startArp() {
        outgoing = Objects.requireNonNull(nic).createSendQueue();
        incoming = nic.createReceiveQueue();
        nic.receive(nic.createTir(incoming), Nic.Filter.NORMAL);
        ask(own);
    }

    /** The IP address of one of the server's adapters, by its LID. */
    public @Nullable Gid ipOf(long lid) {
        return known.keySet().stream().filter(ip -> find(ip) == lid).findAny().orElse(null);
    }

    /** The MAC address or LID, or {@link #UNKNOWN}. */
    public long find(Gid gid) {
        if (nic == null) {
            return gid.isMulticast() ? Lids.FIRST_MULTICAST : known.getOrDefault(gid, UNKNOWN);
        }
        if (gid.isMulticast()) {
            return QpEndpoint.multicast(gid, 0).mac();
        }
        if (gid.high() == LINK_LOCAL) {
            long mac = ((gid.low() >>> 40) << 24 | (gid.low() & 0xffffff)) ^ (0x02L << 40);
            return Gid.linkLocal(mac).equals(gid) ? mac : UNKNOWN;
        }
        return known.getOrDefault(gid, learned.getOrDefault(gid, UNKNOWN));
    }

    /** Asks the network for an address. Returns false if nobody could answer. */
    public boolean ask(Gid gid) {
        if (outgoing == null || !gid.isIpv4()) {
            return false;
        }
        send(outgoing, ArpOperation.REQUEST, BROADCAST, (int) gid.low());
        return true;
    }

    /** The MAC address, for which it waits a second at most, as Linux does. */
    public long resolve(Gid gid) {
        for (int i = 0; i < QUESTIONS && find(gid) == UNKNOWN && ask(gid); i++) {
            long deadline = driver.interrupts().deadline(ANSWER_TIME);
            while (find(gid) == UNKNOWN && driver.bus().nanoTime() < deadline) {
                driver.interrupts().advance(deadline);
                doWork();
            }
        }
        if (find(gid) == UNKNOWN) {
            throw new Errno(Errno.ETIMEDOUT, "no adapter has the address " + gid);
        }
        return find(gid);
    }

    int doWork() {
        int work = 0;
        if (incoming != null && outgoing != null) {
            for (FrameCompletion frame; (frame = incoming.poll()) != null; work++) {
                if (frame.succeeded()) {
                    receive(outgoing, new UnsafeBuffer(frame.bytes()));
                }
            }
        }
        return work;
    }

    private void receive(RawSendQueue answers, DirectBuffer frame) {
        if (frame.capacity() < EthernetHeader.SIZE + ArpPacket.SIZE
                || new EthernetHeader().wrap(frame, 0).ethertype() != EtherType.ARP) {
            return;
        }
        ArpPacket arp = new ArpPacket().wrap(frame, EthernetHeader.SIZE);
        Gid sender = Gid.ipv4(arp.senderIp());
        boolean mine = Gid.ipv4(arp.targetIp()).equals(own) && !sender.equals(own);
        if (mine || learned.containsKey(sender)) {
            learned.put(sender, arp.senderMac());
        }
        if (mine && arp.operation() == ArpOperation.REQUEST) {
            send(answers, ArpOperation.REPLY, arp.senderMac(), arp.senderIp());
        }
    }

    private void send(RawSendQueue queue, int operation, long toMac, int toIp) {
        UnsafeBuffer frame = new UnsafeBuffer(new byte[SHORTEST_FRAME]);
        new EthernetHeader().wrap(frame, 0).dmac(toMac).smac(driver.mac()).ethertype(EtherType.ARP);
        new ArpPacket()
                .wrap(frame, EthernetHeader.SIZE)
                .hardwareType(ETHERNET)
                .protocolType(EtherType.IPV4)
                .hardwareLength(MAC_BYTES)
                .protocolLength(Integer.BYTES)
                .operation(operation)
                .senderMac(driver.mac())
                .senderIp((int) own.low())
                .targetMac(toMac == BROADCAST ? 0 : toMac)
                .targetIp(toIp);
        queue.send(frame.byteArray());
    }
}
