package org.hcaemu.device.queue;

import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Signatures;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.prm.eq.EqArmState;
import org.hcaemu.prm.eq.EqContext;
import org.hcaemu.prm.eq.EqStatus;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.EqUpdated;
import org.hcaemu.trace.EqeWritten;
import org.hcaemu.trace.InterruptRaised;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.RingFailed;
import org.hcaemu.trace.Topic;

/** A ring of events, and the interrupt that it raises when armed. */
final class EventQueue extends DeviceObject {
    final EqContext context = new EqContext().allocate();
    final RingMap ring;
    final long[] mask;

    private final Engine engine;
    private final Interrupts interrupts;
    private int producer;
    private int consumer;
    private boolean armed = true;

    EventQueue(Engine engine, Interrupts interrupts, EqContext created, RingMap ring, long[] mask) {
        this.engine = engine;
        this.interrupts = interrupts;
        this.ring = ring;
        this.mask = mask;
        context.copy(created).status(EqStatus.OK);
    }

    boolean takes(int eventType) {
        return (mask[eventType / Long.SIZE] >>> (eventType % Long.SIZE) & 1) != 0;
    }

    void write(Eqe eqe) {
        if (context.status() != EqStatus.OK) {
            return;
        }
        if (!context.oi() && Wrapping.to24(producer - consumer) >= ring.entries()) {
            fail(EqStatus.EQ_OVERFLOW);
            return;
        }
        int slot = context.ec() ? 0 : producer;
        eqe.owner(ring.owner(producer)).signature(0);
        eqe.signature(eqe.xor() ^ Signatures.VALID ^ Signatures.xor(producer));
        if (!engine.memory().publish(ring.address(slot, 0), eqe.buffer(), 0, Eqe.SIZE)) {
            fail(EqStatus.EQ_WRITE_FAILURE);
            return;
        }
        if (engine.trace().wants(Topic.INTERRUPT)) {
            Bytes bytes = Bytes.copyOf(eqe.buffer(), 0, Eqe.SIZE);
            engine.trace().emit(new EqeWritten(number(), producer, ring.index(slot), bytes));
        }
        producer = Wrapping.to24(producer + 1);
        fireIfArmed();
    }

    /** Arming while events are unread fires at once, so that none is missed. */
    void doorbell(int consumerCounter, boolean arm) {
        if (engine.trace().wants(Topic.INTERRUPT)) {
            engine.trace().emit(new EqUpdated(number(), consumerCounter, arm));
        }
        consumer = consumerCounter;
        armed |= arm;
        if (arm && consumer != producer) {
            fireIfArmed();
        }
    }

    EqContext query() {
        return context.st(armed ? EqArmState.ARMED : EqArmState.FIRED)
                .consumerCounter(consumer)
                .producerCounter(producer);
    }

    private void fireIfArmed() {
        if (armed) {
            armed = false;
            if (engine.trace().wants(Topic.INTERRUPT)) {
                engine.trace().emit(new InterruptRaised(number(), context.intr()));
            }
            interrupts.raise(context.intr());
        }
    }

    private void fail(int status) {
        context.status(status);
        if (engine.trace().wants(Topic.FAULT)) {
            engine.trace()
                    .emit(new RingFailed(QueueKind.EQ, number(), status == EqStatus.EQ_OVERFLOW, producer, consumer));
        }
    }
}
