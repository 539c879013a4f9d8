package org.hcaemu.device.engine;

/** A state machine that the {@link Scheduler} steps. It can be awake, and have one alarm set. */
public abstract class Task {
    static final int NO_ALARM = -1;

    boolean awake;
    boolean queued;
    boolean waits;
    boolean inLine;
    int heapIndex = NO_ALARM;
    long deadline;
    long order;

    /** Does a bounded piece of work. */
    protected abstract void run();

    /** Called when the alarm is due. */
    protected void onAlarm() {
        run();
    }

    public final boolean hasAlarm() {
        return heapIndex != NO_ALARM;
    }
}
