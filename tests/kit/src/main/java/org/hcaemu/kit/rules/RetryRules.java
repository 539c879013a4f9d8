package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.Violation;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.wire.Packet;

@Chapter(id = "RETRY", title = "Timers and retries")
final class RetryRules {
    /** A ConnectX takes any lower {@code ack_timeout} for this one. */
    static final int LEAST_TIMEOUT = 16;

    private static final long TIMEOUT_UNIT_NANOS = 4096;
    private static final int RNR_FOR_EVER = 7;

    private RetryRules() {}

    @Holds(
            number = 1,
            steps = 3,
            says = "What is not acknowledged is sent again after one to four times the timeout, "
                    + "`retry_count` times, and then fails with syndrome 0x15.",
            evidence = "InfiniBand's local ACK timeout of 4.096 µs × 2^n, tried from a ConnectX's floor of 16 on; "
                    + "logs of status 12 with vendor error 0x81")
    static void timeout(Rig rig, Choices any) {
        while (any.step()) {
            int exponent = any.from(LEAST_TIMEOUT, 19);
            long timeout = TIMEOUT_UNIT_NANOS << exponent;
            WirePeer peer = rig.peer(context ->
                    context.retryCount(any.from(0, 7)).primaryAddressPath().ackTimeout(exponent));
            RigQp qp = peer.qp;
            int counter = qp.sq.run(new RawWqe(WqeOpcode.SEND));
            int psn = peer.takeNew(1).get(0).psn;
            for (int retries = qp.context.retryCount(); retries > 0; retries--) {
                same(
                        "the PSN that is sent again",
                        psn,
                        awaitRetry(rig, peer, timeout).get(0).psn);
                qp.cq.expectEmpty();
            }
            rig.device.pass(4 * timeout);
            peer.expectSilence();
            same(
                    "vendor_err_synd",
                    VendorSyndrome.RETRY_EXCEEDED,
                    qp.fails(counter, CqeSyndrome.TRANSPORT_RETRY_EXC_ERR).vendorErrSynd());
        }
        rig.counters.counted("local_ack_timeout_err");
    }

    @Holds(
            number = 2,
            says = "An ACK of anything new gives back all retries and starts the timer again; with nothing "
                    + "outstanding, or a timeout of 0, there is no timer.",
            evidence = "InfiniBand's retry counter and transport timer")
    static void progress(Rig rig, Choices any) {
        long timeout = TIMEOUT_UNIT_NANOS << LEAST_TIMEOUT;
        WirePeer patient = rig.peer();
        patient.qp.sq.run(new RawWqe(WqeOpcode.SEND));
        patient.takeNew(1);
        WirePeer peer =
                rig.peer(context -> context.retryCount(1).primaryAddressPath().ackTimeout(LEAST_TIMEOUT));
        while (any.step()) {
            List<Integer> counters = IntStream.range(0, any.from(1, 3))
                    .mapToObj(i -> peer.qp.sq.post(new RawWqe(WqeOpcode.SEND)))
                    .toList();
            peer.qp.sq.ring();
            int psn = peer.takeNew(counters.size()).get(0).psn;
            for (int counter : counters) {
                same(
                        "the PSN that is sent again",
                        Wrapping.to24(psn),
                        awaitRetry(rig, peer, timeout).get(0).psn);
                rig.device.pass(timeout / 2);
                peer.acknowledge(psn++);
                peer.qp.completes(counter);
            }
            rig.device.pass(20 * timeout);
            peer.expectSilence();
            peer.qp.cq.expectEmpty();
        }
    }

    @Holds(
            number = 3,
            says = "A sequence NAK has everything from its PSN on sent again, with the same bytes.",
            evidence = "InfiniBand's go-back-N")
    static void goBack(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        while (any.step()) {
            List<Integer> counters = new ArrayList<>();
            List<Packet> sent = new ArrayList<>();
            for (int i = any.from(1, 3); i > 0; i--) {
                Extent from = region.any(any.length(qp.mtu(), RigRegion.LONGEST));
                counters.add(qp.sq.run(any.flag() ? RawWqe.send(from) : RawWqe.write(from, from)));
                sent.addAll(peer.takeNew(qp.packets(from.length())));
            }
            List<Packet> lost = sent.subList(any.from(0, sent.size() - 1), sent.size());
            peer.send(peer.answer(AethSyndrome.NAK_PSN_SEQUENCE, lost.get(0).psn));
            List<Packet> again = peer.take(lost.get(0).psn, lost.size());
            for (int i = 0; i < lost.size(); i++) {
                same("the opcode of a packet that is sent again", lost.get(i).opcode, again.get(i).opcode);
                same("its payload", WirePeer.payload(lost.get(i)), WirePeer.payload(again.get(i)));
            }
            peer.acknowledge(peer.devicePsn - 1);
            counters.forEach(qp::completes);
        }
        rig.counters.counted("packet_seq_err");
    }

    @Holds(
            number = 4,
            steps = 3,
            says = "After an RNR NAK the requester waits at least as long as its code says and tries again, "
                    + "`rnr_retry` times or, for 7, for ever; then it fails with syndrome 0x16.",
            evidence = "InfiniBand's RNR timer table, as in soft-RoCE's `rnrnak_usec`; a hardware dump with 0x16/0x87")
    static void receiverNotReady(Rig rig, Choices any) {
        while (any.step()) {
            WirePeer peer = rig.peer(
                    context -> context.rnrRetry(any.from(0, RNR_FOR_EVER)).retryCount(any.from(0, 7)));
            RigQp qp = peer.qp;
            int counter = qp.sq.run(new RawWqe(WqeOpcode.SEND));
            int psn = peer.takeNew(1).get(0).psn;
            boolean forEver = qp.context.rnrRetry() == RNR_FOR_EVER;
            for (int retries = forEver ? 9 : qp.context.rnrRetry(); retries > 0; retries--) {
                int code = any.from(0, 31);
                peer.inject(peer.answer(AethSyndrome.RNR_NAK | code, psn));
                rig.device.pass(rnrWait(code) - 1);
                peer.expectSilence();
                rig.device.pass(TimeUnit.SECONDS.toNanos(1));
                peer.take(psn, 1);
            }
            peer.send(peer.answer(forEver ? AethSyndrome.ACK : AethSyndrome.RNR_NAK | 1, psn));
            if (forEver) {
                qp.completes(counter);
            } else {
                same(
                        "vendor_err_synd",
                        VendorSyndrome.RNR_RETRY_EXCEEDED,
                        qp.fails(counter, CqeSyndrome.RNR_RETRY_EXC_ERR).vendorErrSynd());
            }
        }
        rig.counters.counted("rnr_nak_retry_err");
    }

    @Holds(
            number = 5,
            says = "An answer that passes over part of a READ's response shows that it is lost, and the rest"
                    + " is asked for again.",
            evidence = "InfiniBand's implied NAK, which Linux counts in `implied_nak_seq_err`")
    static void impliedNak(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        while (any.step()) {
            Extent to = region.any(any.from(1, 3 * qp.mtu()));
            int read = qp.sq.run(RawWqe.read(to, to));
            int first = peer.takeNew(1).get(0).psn;
            to.receives(any.bytes(to.length()));
            List<Packet> response = peer.response(first, to.bytes());
            peer.devicePsn = Wrapping.to24(first + response.size());
            int send = qp.sq.run(new RawWqe(WqeOpcode.SEND));
            peer.takeNew(1);
            int lost = any.from(0, response.size() - 1);
            peer.send(response.subList(0, lost));
            peer.send(
                    lost + 1 < response.size() && any.flag()
                            ? response.get(lost + 1)
                            : peer.answer(AethSyndrome.ACK, peer.devicePsn - 1));
            qp.cq.expectEmpty();
            List<Packet> again = peer.take();
            that(!again.isEmpty(), "the READ is not asked for again");
            int from = Wrapping.to24(again.get(0).psn - first);
            within("the packet from which the READ is asked for again", 0, lost, from);
            RequesterRules.expectReth(
                    again.get(0), to.address() + (long) from * qp.mtu(), to.key(), to.length() - from * qp.mtu());
            peer.send(peer.response(first + from, Arrays.copyOfRange(to.bytes(), from * qp.mtu(), to.length())));
            peer.take();
            peer.acknowledge(peer.devicePsn - 1);
            qp.completes(read);
            qp.completes(send);
        }
        rig.counters.counted("implied_nak_seq_err");
    }

    @Holds(
            number = 6,
            steps = 4,
            says = "Over a wire that loses, repeats and reorders packets, each SEND, WRITE and READ takes "
                    + "effect once, whole and in order.",
            evidence = "InfiniBand's reliable service")
    static void lossyWire(Rig rig, Choices any) {
        RigQp qp = rig.qp(context -> context.primaryAddressPath().ackTimeout(LEAST_TIMEOUT));
        RigQp other = rig.qp(context -> context.mtu(qp.context.mtu()).nextRcvPsn(qp.context.nextSendPsn()));
        WirePeer wire = new WirePeer(rig, qp);
        rig.port.aim(other.context.remoteQpn(qp.number).primaryAddressPath(), true);
        qp.context.remoteQpn(other.toRts().number);
        qp.toRts();
        RigRegion source = rig.region();
        while (any.step()) {
            List<Runnable> checks = new ArrayList<>();
            for (int i = any.from(1, 5); i > 0; i--) {
                Extent from = source.any(any.length(qp.mtu(), RigRegion.LONGEST));
                Extent to = new RigRegion(rig, from.length() + 1)
                        .register(context -> {})
                        .at(0, from.length());
                to.receives(from.bytes());
                int kind = any.from(0, 2);
                if (kind == 0) {
                    int receive = other.rq.post(to);
                    checks.add(() -> other.receives(CqeOpcode.RESP_SEND, receive, to.length()));
                }
                int counter = qp.sq.post(List.of(RawWqe.send(from), RawWqe.write(from, to), RawWqe.read(from, to))
                        .get(kind));
                checks.add(() -> qp.completes(counter));
            }
            qp.sq.ring();
            relay(rig, any, wire);
            checks.forEach(Runnable::run);
            other.cq.expectEmpty();
        }
    }

    /** Hands what leaves back in, with a few faults, until the wire has been quiet for four timeouts. */
    private static void relay(Rig rig, Choices any, WirePeer wire) {
        List<Packet> late = new ArrayList<>();
        int faults = any.from(1, 4);
        for (int quiet = 0, rounds = 0; quiet < 9; rounds++) {
            that(rounds < 200, "the QPs never stop sending");
            List<Packet> packets = wire.take();
            List<Packet> delivered = new ArrayList<>();
            quiet = packets.isEmpty() && late.isEmpty() ? quiet + 1 : 0;
            List<Packet> overtaken = List.copyOf(late);
            late.clear();
            for (Packet packet : packets) {
                packet.route = rig.port.inbound();
                int fault = faults > 0 && any.oneIn(4) ? any.from(1, 4) : 0;
                faults -= Integer.signum(fault);
                delivered.addAll(Collections.nCopies(new int[] {1, 0, 2, 0, 1}[fault], packet));
                late.addAll(fault >= 3 ? List.of(packet) : List.of());
            }
            delivered.addAll(overtaken);
            wire.send(delivered);
            rig.device.pass(quiet > 0 ? TIMEOUT_UNIT_NANOS << (LEAST_TIMEOUT - 1) : 0);
        }
    }

    /** Looks every eighth of a timeout, from the last time that something was sent or acknowledged. */
    private static List<Packet> awaitRetry(Rig rig, WirePeer peer, long timeout) {
        rig.device.pass(timeout * 3 / 4);
        peer.expectSilence();
        for (int eighths = 6; eighths <= 32; eighths++) {
            rig.device.pass(timeout / 8);
            List<Packet> packets = peer.take();
            if (!packets.isEmpty()) {
                return packets;
            }
        }
        throw new Violation("nothing is sent again after four times the timeout");
    }

    /** Code 1 is 10 microseconds, the waits double every second code, and 0 comes after 31. */
    static long rnrWait(int code) {
        int step = code == 0 ? 32 : code;
        return 10_000L * (step == 1 ? 1 : (2L + step % 2) << (step / 2 - 1));
    }
}
