package org.hcaemu.exec.cm;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BiConsumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.card.Neighbours;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.verbs.AddressHandle;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.cq.CqeL3Type;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Ipv4Header;

/** An adapter's QP1, the general services interface. */
final class Gsi {
    private static final int NUMBER = 1;
    private static final int QKEY = 0x80010000;
    private static final int BUFFERS = 256;
    private static final int BUFFER = Grh.SIZE + Mad.SIZE;
    private static final int SEND_WQEBBS = 512;
    /** The most WQEBBs that a message takes. */
    private static final int WQEBBS = 8;

    /** Where a message has come from, and where it has arrived. */
    record Link(Gsi port, int gidIndex, Gid peer) {
        void send(Mad mad) {
            port.waiting.add(new Outgoing(this, mad));
        }
    }

    private record Outgoing(Link link, Mad mad) {}

    final Card card;

    private final CompletionQueue cq;
    private final QueuePair qp;
    private final MemoryRegion buffers;
    private final Deque<Outgoing> waiting = new ArrayDeque<>();
    private final BiConsumer<Link, Mad> receiver;

    Gsi(Card card, BiConsumer<Link, Mad> receiver, Rollback made) {
        this.card = card;
        this.receiver = receiver;
        ProtectionDomain pd = made.add(card.device().allocatePd());
        cq = made.add(card.device().createCq(BUFFERS + SEND_WQEBBS));
        buffers = made.add(pd.allocateRegion((long) BUFFERS * BUFFER));
        qp = made.add(pd.createQp(new QpOptions(QpType.UD, cq)
                .sendDepth(SEND_WQEBBS)
                .receiveDepth(BUFFERS)
                .edit(context -> context.st(ServiceType.QP1))));
        qp.activate(new ConnectionOptions().qkey(QKEY).edit(context -> context.st(ServiceType.QP1)));
        for (int i = 0; i < BUFFERS; i++) {
            post(i);
        }
    }

    int doWork() {
        int work = 0;
        for (WorkCompletion done; (done = cq.poll()) != null; work++) {
            if (done.isReceive()) {
                receive(done);
            }
        }
        for (; !waiting.isEmpty() && qp.sendRoom() >= WQEBBS; work++) {
            send(waiting.removeFirst());
        }
        return work;
    }

    private void post(long buffer) {
        qp.receive().into(buffers, buffer * BUFFER, BUFFER).id(buffer).post();
    }

    private void receive(WorkCompletion done) {
        long buffer = done.id();
        Link link = card.isInfiniband()
                ? linkOf(done.sourceLid())
                : linkOf(
                        new UnsafeBuffer(buffers.buffer().get(buffer * BUFFER, Grh.SIZE)),
                        done.cqe().rocePacketType());
        Mad mad = new Mad(buffers.buffer().get(buffer * BUFFER + Grh.SIZE, Mad.SIZE));
        boolean whole = done.succeeded() && done.length() == BUFFER;
        post(buffer);
        if (whole && mad.isOfTheCm() && link.gidIndex() >= 0) {
            receiver.accept(link, mad);
        }
    }

    private Link linkOf(int lid) {
        Gid peer = card.neighbours().ipOf(lid);
        return peer == null ? new Link(this, -1, card.address()) : new Link(this, 0, peer);
    }

    /** The 40 bytes before a datagram end with its network header. */
    private Link linkOf(DirectBuffer header, int network) {
        if (network == CqeL3Type.IPV4) {
            Ipv4Header ip = new Ipv4Header().wrap(header, Grh.SIZE - Ipv4Header.SIZE);
            return new Link(this, card.gidIndex(Gid.ipv4(ip.destinationIp())), Gid.ipv4(ip.sourceIp()));
        }
        Grh grh = new Grh().wrap(header, 0);
        int index = card.gidIndex(new Gid(grh.destinationIpQword(0), grh.destinationIpQword(1)));
        // Each address's entry for RoCE v1 comes just before that for v2.
        return new Link(
                this,
                network == CqeL3Type.NONE ? index - 1 : index,
                new Gid(grh.sourceIpQword(0), grh.sourceIpQword(1)));
    }

    /** A message to an unknown address is lost, and will be repeated if it matters. */
    private void send(Outgoing message) {
        Gid peer = message.link().peer();
        long mac = card.neighbours().find(peer);
        if (mac == Neighbours.UNKNOWN) {
            card.neighbours().ask(peer);
            return;
        }
        AddressHandle way = card.device()
                .createAddressHandle(
                        new QpEndpoint(NUMBER, 0, peer, mac, QKEY),
                        new ConnectionOptions().sourceGid(message.link().gidIndex()));
        qp.send().to(way).inline(message.mad().bytes.byteArray()).signalled().post();
    }
}
