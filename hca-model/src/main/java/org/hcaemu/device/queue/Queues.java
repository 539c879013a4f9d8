package org.hcaemu.device.queue;

import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Placements;

/** The tables and shared scratch space that every kind of work queue is built from. */
public record Queues(
        Placements placements,
        KeyedMemory memory,
        Uars uars,
        EventQueues eqs,
        CompletionQueues cqs,
        SharedReceiveQueues srqs,
        CounterSets counters,
        Flushing flushing) {}
