package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.FrameFaulted.Fate;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.Retransmitting;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.TraceListener;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;

/** Holds that a QP's retries run out only when faults have spoilt every one of its tries, or its peer is gone. */
final class RetryAudit implements TraceListener {
    private final String host;
    private final QueuePair qp;
    private final QueuePair peer;
    private final Packet packet = new Packet();
    private final List<Boolean> triesSpoilt = new ArrayList<>();
    private int stuckAt = -1;
    private boolean spoilt;
    private boolean peerFailed;
    private boolean failed;

    RetryAudit(Testbed testbed, String host, QueuePair qp, QueuePair peer) {
        this.host = host;
        this.qp = qp;
        this.peer = peer;
        testbed.trace().subscribe(Set.of(Topic.FAULT, Topic.STATE), this);
    }

    @Override
    public void onEvent(long time, String source, Event event) {
        if (failed) {
            return;
        }
        if (event instanceof FrameFaulted faulted && faulted.fate() != Fate.DUPLICATED) {
            new PacketCodec()
                    .decode(faulted.frame().buffer(), 0, faulted.frame().length(), packet);
            spoilt |= packet.destinationQp == (Opcodes.isRequest(packet.opcode) ? peer : qp).number();
        } else if (event instanceof FrameDropped) {
            spoilt = true;
        } else if (event instanceof Retransmitting again && source.equals(host)) {
            if (again.psn() != stuckAt || again.cause() == Retransmitting.Cause.RECEIVER_NOT_READY) {
                triesSpoilt.clear();
            } else {
                endTry();
            }
            stuckAt = again.psn();
            spoilt = false;
        } else if (event instanceof QpStateChanged changed && changed.to() == QpState.ERR) {
            failed = source.equals(host);
            peerFailed |= !failed;
            if (failed) {
                endTry();
            }
        }
    }

    private void endTry() {
        triesSpoilt.add(spoilt || peerFailed);
    }

    /** Call it when the QP's retries have run out. */
    void verify(int retryCount) {
        assertThat(triesSpoilt)
                .as("whether a fault met each retry of " + host)
                .hasSizeGreaterThanOrEqualTo(retryCount)
                .containsOnly(true);
    }
}
