package org.hcaemu.trace;

/** Hears events as they happen. It may read host memory, but must not change it or call the device. */
@FunctionalInterface
public interface TraceListener {
    void onEvent(long time, String source, Event event);
}
