package org.hcaemu.host.verbs;

import org.hcaemu.host.driver.UarRegisters;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.jspecify.annotations.Nullable;

/** The parts of a QP that posting needs, whoever created it. */
record QpRings(
        int number,
        QpType type,
        @Nullable Ring send,
        @Nullable Ring receive,
        DoorbellRecord record,
        UarRegisters uar) {}
