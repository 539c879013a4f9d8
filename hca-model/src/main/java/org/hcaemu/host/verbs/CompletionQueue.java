package org.hcaemu.host.verbs;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.Checks;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.CqConsumer;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqPeriodMode;
import org.hcaemu.prm.cq.CqResizeField;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.DestroyCqIn;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.cq.ModifyCqOpMod;
import org.hcaemu.prm.cq.QueryCqIn;
import org.hcaemu.prm.cq.QueryCqOut;
import org.jspecify.annotations.Nullable;

/** A CQ, with its events, moderation and resizing. */
public final class CompletionQueue extends CompletionSource {
    private final int pool;
    private final boolean overwrites;
    private @Nullable Runnable handler;
    private int events;

    private CompletionQueue(VerbsScope scope, CqConsumer ring, CqOptions options) {
        super(scope, ring);
        pool = options.pool;
        overwrites = options.ignoreOverrun && !options.collapsed;
        scope.driver.events().onCompletion(number(), this::handleEvent);
        opened();
    }

    static CompletionQueue create(VerbsScope scope, CqOptions options, Rollback rollback) {
        Driver driver = scope.driver;
        Ring ring = newRing(driver, options.pool, options.entries, options.entrySize, rollback);
        DoorbellRecord record = rollback.add(driver.doorbellPages().allocate());
        CreateCqIn in = PageLists.withPages(new CreateCqIn(), ring.buffer()).opcode(CreateCqIn.OPCODE);
        CqContext context = describe(ring, in.cqContext())
                .cc(options.collapsed)
                .oi(options.ignoreOverrun || options.collapsed)
                .cqMaxCount(options.moderationCount)
                .cqPeriod(options.moderationMicros)
                .cqPeriodMode(
                        driver.capabilities().cqPeriodStartFromCqe()
                                ? CqPeriodMode.START_FROM_CQE
                                : CqPeriodMode.START_FROM_EQE)
                .uarPage(driver.uar().number())
                .cEqnOrApuElement(driver.events().completionEq().number())
                .dbrAddr(record.deviceAddress());
        options.edit.accept(context);
        int number = driver.commands().execute(in, new CreateCqOut()).cqn();
        return new CompletionQueue(scope, new CqConsumer(number, ring, record, driver.uar(), context.cc()), options);
    }

    /** Asks for one event at the next completion, or at once if one waits unpolled. */
    public void arm() {
        requireOpen();
        ring.arm(false);
    }

    /** Asks for one event at the next completion that is solicited or has failed. */
    public void armSolicited() {
        requireOpen();
        ring.arm(true);
    }

    /** Takes a completion event, if one has arrived. It does not wait. */
    public boolean pollEvent() {
        requireOpen();
        scope.driver.interrupts().doWork();
        if (!scope.neighbour.spin().polled(events > 0)) {
            return false;
        }
        events--;
        return true;
    }

    /** Waits for a completion event, for at most {@link RdmaDevice#DEFAULT_TIMEOUT}. */
    public void awaitEvent() {
        scope.driver
                .interrupts()
                .await(
                        this::pollEvent,
                        RdmaDevice.DEFAULT_TIMEOUT.toNanos(),
                        "event of " + this,
                        this::explainMissingEvent);
    }

    /** Says why there is no completion event to take. */
    @Internal
    public String explainMissingEvent() {
        if (handler != null) {
            return "the events of " + this + " go to its handler";
        }
        if (!ring.isArmed()) {
            return this + " is not armed, and each event needs a request of its own";
        }
        if (ring.peek() == null) {
            return this + " is armed, and no completion has come: " + explainStall();
        }
        return this + " holds a completion, but "
                + (ring.isArmedForSolicited()
                        ? "is armed only for those that are solicited or have failed"
                        : "its last request was ignored for a stale cmd_sn, or moderation holds the event back");
    }

    /**
     * Calls a handler for each completion event, in place of keeping the event for {@link #pollEvent}. It runs while
     * any host waits. It may post, poll, arm and send commands, but not wait for a completion event itself. What it
     * throws comes out of the call that waits; if that waits for a command, out of a later one.
     */
    public void onEvent(Runnable eventHandler) {
        handler = eventHandler;
    }

    /** From now on an event waits until {@code count} CQEs have come, or {@code micros} have passed. */
    public void moderate(int count, int micros) {
        ModifyCqIn in = modify(new ModifyCqIn().allocate(), CqModifyField.CQ_MAX_COUNT | CqModifyField.CQ_PERIOD);
        in.cqContext().cqMaxCount(count).cqPeriod(micros);
        commands().execute(in);
    }

    /** Moves the CQ to a ring of at least this many entries. The completions that wait stay, in order. */
    public void resize(int entries) {
        requireOpen();
        Ring old = ring.ring();
        // The device would take the new ring, but the CQE that says where the old one ends could not be found.
        if (overwrites && Wrapping.to24(query().producerCounter() - ring.consumerCounter()) >= old.size()) {
            throw new IllegalStateException(this + " is full or has been overrun, so it can't be resized");
        }
        ring.moveTo(Rollback.allOrNothing(rollback -> {
            Ring resized = newRing(scope.driver, pool, entries, old.stride(), rollback);
            ModifyCqIn in = modify(
                    PageLists.withPages(new ModifyCqIn(), resized.buffer()).opMod(ModifyCqOpMod.RESIZE_CQ),
                    CqResizeField.LOG_CQ_SIZE | CqResizeField.PAGE_OFFSET | CqResizeField.LOG_PAGE_SIZE);
            describe(resized, in.cqContext());
            commands().execute(in);
            return resized;
        }));
        old.buffer().close();
    }

    /** Reads the context from the device. */
    public CqContext query() {
        requireOpen();
        QueryCqIn in = new QueryCqIn().allocate().opcode(QueryCqIn.OPCODE).cqn(number());
        return commands().execute(in, new QueryCqOut()).cqContext();
    }

    /** What another party needs to poll this CQ in its place. */
    public CqGeometry geometry() {
        requireOpen();
        ring.share();
        return new CqGeometry(
                number(),
                RingGeometry.of(ring.ring()),
                ring.isCollapsed(),
                ring.record().deviceAddress(),
                ring.uar().number());
    }

    @Override
    void destroy() {
        commands()
                .execute(new DestroyCqIn().allocate().opcode(DestroyCqIn.OPCODE).cqn(number()));
        scope.driver.events().forgetCq(number());
        ring.record().close();
        ring.ring().buffer().close();
    }

    private void handleEvent() {
        ring.acknowledgeEvent();
        if (handler == null) {
            events++;
        } else {
            handler.run();
        }
    }

    private ModifyCqIn modify(ModifyCqIn in, int fields) {
        requireOpen();
        return in.opcode(ModifyCqIn.OPCODE).cqn(number()).modifyFieldSelectResizeFieldSelect(fields);
    }

    private static Ring newRing(Driver driver, int pool, int entries, int entrySize, Rollback rollback) {
        int logSize = Ring.logOf(Checks.within(
                "a CQ's size", entries, 1, 1 << driver.capabilities().logMaxCqSz()));
        HostBuffer buffer = rollback.add(driver.queueMemory().allocate(pool, (long) entrySize << logSize));
        Ring ring = new Ring(buffer, 0, logSize, Ring.logOf(entrySize));
        CqConsumer.invalidate(ring);
        return ring;
    }

    private static CqContext describe(Ring ring, CqContext context) {
        return context.logCqSize(ring.logSize())
                .cqeSz(ring.stride() == Cqe.SIZE ? CqeSize.BYTES_64 : CqeSize.BYTES_128);
    }
}
