package org.hcaemu.bench;

import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.driver.CqConsumer;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.ethernet.FlowActions;
import org.hcaemu.host.ethernet.FlowGroup;
import org.hcaemu.host.ethernet.FlowMatch;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.Tir;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.testbed.Testbed;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * A 64-byte frame from its post on one host, through the link and steering, to its polled CQE on another. It works on
 * the rings, as a driver does, because the queues' own methods copy each frame to a new array.
 */
@State(Scope.Thread)
public class FrameBenchmark {
    private static final int MANY_ENTRIES = 50_000;
    private static final int PORT = 777;
    private static final int LENGTH = 64;

    private final Testbed testbed = new Testbed();
    private final UnsafeBuffer sendWqe = new UnsafeBuffer(new byte[3 * SqProducer.SEGMENT]);
    private final ControlSegment control = new ControlSegment().wrap(sendWqe, 0);
    private final UnsafeBuffer receiveWqe = new UnsafeBuffer(new byte[DataSegment.SIZE]);
    private RawSendQueue sq;
    private RawReceiveQueue rq;
    private byte[] frame;

    @Setup
    public void connect(BenchmarkParams params) {
        connect(params.getBenchmark().endsWith("AmongManyEntries") ? MANY_ENTRIES : 1);
    }

    void connect(int entries) {
        sq = Nic.open(testbed.addHost("a").device()).createSendQueue();
        Nic nic = Nic.open(testbed.addHost("b").device());
        rq = nic.createReceiveQueue();
        Tir tir = nic.createTir(rq);
        FlowGroup group =
                nic.createReceiveTable(0).makeRoot().createGroup(FlowMatch.any().udpPort(0), entries);
        for (int port = PORT; port < PORT + entries; port++) {
            group.add(FlowMatch.any().udpPort(port), FlowActions.forwardTo(tir).tag(port));
        }
        FrameBuilder builder = FrameBuilder.udp().toMac(nic.mac()).to("192.0.2.2", PORT);
        frame = builder.payload(new byte[LENGTH - builder.headerLength()]).bytes();
        sq.frame(frame)
                .edit(wqe -> sendWqe.putBytes(0, wqe, 0, sendWqe.capacity()))
                .post()
                .await()
                .check();
        rq.receive();
    }

    @Benchmark
    public void smallFrame() {
        post();
        RqProducer ring = rq.receiveRing();
        Cqe cqe = await(rq.cq().completionRing());
        if (cqe.byteCnt() != LENGTH || cqe.flowTag() != PORT || !cqe.l4Ok()) {
            throw new IllegalStateException("the frame completed as " + cqe);
        }
        ring.ring().read(cqe.wqeCounter(), receiveWqe, 0, DataSegment.SIZE);
        ring.write(receiveWqe, ring.complete(cqe.wqeCounter()));
        ring.storeRecord();
    }

    @Benchmark
    public void smallFrameAmongManyEntries() {
        smallFrame();
    }

    @TearDown(Level.Iteration)
    public void verify() {
        post();
        if (!Arrays.equals(rq.receive(), frame)) {
            throw new IllegalStateException("other bytes arrived than were sent");
        }
    }

    private void post() {
        SqProducer ring = sq.sendRing();
        control.wqeIndex(ring.head());
        ring.write(sendWqe, 0, sendWqe.capacity(), 0);
        ring.storeRecord();
        ring.ringDoorbell(DoorbellStyle.ONE_64_BIT_WRITE);
        ring.complete(await(sq.cq().completionRing()).wqeCounter());
    }

    private Cqe await(CqConsumer cq) {
        while (!cq.next()) {
            if (!testbed.advance(testbed.nanoTime() + 1_000_000)) {
                throw new IllegalStateException("no completion came");
            }
        }
        cq.updateCi();
        return cq.cqe();
    }
}
