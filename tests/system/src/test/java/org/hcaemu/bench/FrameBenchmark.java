package org.hcaemu.bench;

import java.util.Arrays;
import org.hcaemu.host.ethernet.FlowActions;
import org.hcaemu.host.ethernet.FlowGroup;
import org.hcaemu.host.ethernet.FlowMatch;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.Tir;
import org.hcaemu.testbed.Testbed;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;

/** A 64-byte frame from its post on one host, through the link and steering, into an array on another. */
@State(Scope.Thread)
public class FrameBenchmark {
    private static final int MANY_ENTRIES = 50_000;
    private static final int PORT = 777;
    private static final int LENGTH = 64;

    private final Testbed testbed = new Testbed();
    private final FrameCompletion completion = new FrameCompletion();
    private final byte[] received = new byte[LENGTH];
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
    }

    @Benchmark
    public void smallFrame() {
        sq.send(frame);
        rq.await(completion).check().copyTo(received);
        if (!Arrays.equals(received, frame)
                || completion.cqe().flowTag() != PORT
                || !completion.cqe().l4Ok()) {
            throw new IllegalStateException("the frame completed as " + completion);
        }
    }

    @Benchmark
    public void smallFrameAmongManyEntries() {
        smallFrame();
    }
}
