package org.hcaemu.host.driver;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.jspecify.annotations.Nullable;

/** The driver's EQs, each with its own vector: for commands, asynchronous events, completions and page faults. */
public final class DeviceEvents {
    private static final int COMMAND_VECTOR = 0;
    private static final int ASYNC_VECTOR = 1;
    private static final int COMPLETION_VECTOR = 2;
    private static final int PAGE_FAULT_VECTOR = 3;
    private static final int LOG_PAGE_FAULT_SIZE = 12;
    private static final int LOG_COMMAND_SIZE = 6;
    private static final int LOG_SIZE = 10;
    private static final long ASYNC_EVENTS = maskOf(
            EventType.COMM_EST,
            EventType.SQ_DRAINED,
            EventType.CQ_ERROR,
            EventType.WQ_CATAS_ERROR,
            EventType.PORT_CHANGE,
            EventType.WQ_INVAL_REQ_ERROR,
            EventType.WQ_ACCESS_ERROR,
            EventType.SRQ_CATAS_ERROR,
            EventType.SRQ_LAST_WQE,
            EventType.SRQ_RQ_LIMIT,
            EventType.DCT_DRAINED,
            EventType.DCT_KEY_VIOLATION);

    private final Driver driver;
    private final Int2ObjectHashMap<Runnable> completionHandlers = new Int2ObjectHashMap<>();
    private final List<Consumer<Eqe>> asyncHandlers = new ArrayList<>();
    private final EventRing commandEq;
    private final EventRing asyncEq;
    private final EventRing completionEq;
    private @Nullable EventRing pageFaultEq;

    DeviceEvents(Driver driver, boolean commandEvents) {
        this.driver = driver;
        CommandChannel commands = driver.commands();
        commandEq = new EventRing(
                driver,
                COMMAND_VECTOR,
                LOG_COMMAND_SIZE,
                commandEvents ? maskOf(EventType.CMD) : 0,
                eqe -> commands.onCompletionEvent(eqe.command().commandCompletionVector()));
        commands.waitByEvent(commandEvents);
        asyncEq = new EventRing(driver, ASYNC_VECTOR, LOG_SIZE, ASYNC_EVENTS, this::dispatchAsync);
        completionEq = new EventRing(driver, COMPLETION_VECTOR, LOG_SIZE, 0, this::dispatchCompletion);
    }

    public EventRing commandEq() {
        return commandEq;
    }

    public EventRing asyncEq() {
        return asyncEq;
    }

    public EventRing completionEq() {
        return completionEq;
    }

    /** Adds a handler of asynchronous events. The EQE is valid during the call alone. */
    public void onAsyncEvent(Consumer<Eqe> handler) {
        asyncHandlers.add(handler);
    }

    /** Makes the EQ of page faults, with its one handler. The EQE is valid during the call alone. */
    public void onPageFault(Consumer<Eqe> handler) {
        pageFaultEq =
                new EventRing(driver, PAGE_FAULT_VECTOR, LOG_PAGE_FAULT_SIZE, maskOf(EventType.PAGE_FAULT), handler);
    }

    /** Sets the handler of a CQ's completion events. */
    public void onCompletion(int cqn, Runnable handler) {
        completionHandlers.put(cqn, handler);
    }

    public void forgetCq(int cqn) {
        completionHandlers.remove(cqn);
    }

    void destroy() {
        if (pageFaultEq != null) {
            driver.interrupts().handle(PAGE_FAULT_VECTOR, null);
            pageFaultEq.destroy();
        }
        driver.interrupts().handle(COMPLETION_VECTOR, null);
        completionEq.destroy();
        driver.interrupts().handle(ASYNC_VECTOR, null);
        asyncEq.destroy();
        driver.interrupts().handle(COMMAND_VECTOR, null);
        driver.commands().waitByEvent(false);
        commandEq.destroy();
    }

    private void dispatchAsync(Eqe eqe) {
        for (int i = 0; i < asyncHandlers.size(); i++) {
            asyncHandlers.get(i).accept(eqe);
        }
    }

    private void dispatchCompletion(Eqe eqe) {
        Runnable handler = completionHandlers.get(eqe.completion().cqNumber());
        if (handler != null) {
            handler.run();
        }
    }

    private static long maskOf(int... types) {
        return Arrays.stream(types).mapToLong(type -> 1L << type).sum();
    }
}
