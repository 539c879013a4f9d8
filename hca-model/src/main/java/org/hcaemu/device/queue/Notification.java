package org.hcaemu.device.queue;

import java.util.concurrent.TimeUnit;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.prm.cq.CqArmState;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqPeriodMode;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.Topic;

/** Decides when a CQ raises a completion event: the arming state machine, and moderation. */
final class Notification extends Task {
    private static final int NO_SEQUENCE = -1;

    private final Engine engine;
    private final CompletionRing cq;
    private int state = CqArmState.FIRED;
    private int armSequence = NO_SEQUENCE;
    private int lastNotified;
    private int lastSolicited;
    private int heldBack;
    private long lastEventTime = Long.MIN_VALUE;

    Notification(Engine engine, CompletionRing cq) {
        this.engine = engine;
        this.cq = cq;
    }

    /** CQEs have been written, and the producer counter has moved past them. */
    void onCompletions(int count, boolean solicited, boolean forced) {
        if (solicited) {
            lastSolicited = cq.producer();
        }
        if (forced) {
            // Software counts this event too, so its next request may come round to the number of the last one.
            armSequence = state == CqArmState.FIRED ? NO_SEQUENCE : armSequence;
            fire();
        } else if (state == CqArmState.NOTIFICATION_REQUEST_ARMED
                || (state != CqArmState.FIRED && (solicited || heldBack > 0))) {
            moderate(count, solicited);
        }
    }

    /**
     * Software counts the events that it has handled into the sequence number. A request that repeats the number of
     * the one that has fired was made before software saw that event, and will be made again.
     */
    void arm(int sequence, boolean solicitedOnly, int consumer) {
        boolean stale = state == CqArmState.FIRED && sequence == armSequence;
        if (engine.trace().wants(Topic.DOORBELL)) {
            engine.trace().emit(new CqArmed(cq.number(), sequence, solicitedOnly, consumer, cq.producer(), stale));
        }
        if (stale) {
            return;
        }
        armSequence = sequence;
        if (!solicitedOnly || state == CqArmState.FIRED) {
            state = solicitedOnly
                    ? CqArmState.SOLICITED_NOTIFICATION_REQUEST_ARMED
                    : CqArmState.NOTIFICATION_REQUEST_ARMED;
        }
        int unread = Wrapping.compare24(cq.producer(), consumer);
        int toSolicited = Wrapping.to24(lastSolicited - consumer);
        boolean solicitedUnread = toSolicited > 0 && toSolicited <= unread;
        if (heldBack == 0 && (solicitedOnly ? solicitedUnread : unread > 0)) {
            moderate(unread, solicitedUnread);
        }
    }

    /** Takes the state that CREATE_CQ asks for, if that is an armed one. */
    void startIn(int requested) {
        if (CqArmState.enumeration().find(requested) != null) {
            state = requested;
        }
    }

    void describe(CqContext context) {
        context.st(state).lastNotifiedIndex(lastNotified).lastSolicitIndex(lastSolicited);
    }

    private void moderate(int count, boolean solicited) {
        CqContext context = cq.context;
        heldBack += count;
        if (context.cqPeriod() == 0
                || heldBack >= context.cqMaxCount()
                || (solicited && context.scqeBreakModerationEn())) {
            fire();
        } else if (!hasAlarm()) {
            long now = engine.clock().nanoTime();
            long start = context.cqPeriodMode() == CqPeriodMode.START_FROM_CQE ? now : lastEventTime;
            long due = start + TimeUnit.MICROSECONDS.toNanos(context.cqPeriod());
            engine.scheduler().setAlarm(this, Math.max(due, now) - now);
        }
    }

    /** The moderation period is over. */
    @Override
    protected void run() {
        fire();
    }

    private void fire() {
        engine.scheduler().cancelAlarm(this);
        state = CqArmState.FIRED;
        heldBack = 0;
        lastNotified = cq.producer();
        lastEventTime = engine.clock().nanoTime();
        cq.raiseEvent();
    }
}
