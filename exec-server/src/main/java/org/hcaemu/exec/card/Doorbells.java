package org.hcaemu.exec.card;

import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Mmio;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.host.driver.UarRegisters;

/** The UAR pages that processes have mapped. */
public final class Doorbells {
    private final Mmio bar;
    private final List<SharedUar> pages = new ArrayList<>();
    private final UnsafeBuffer records = Libc.allocate(Libc.PAGE);

    Doorbells(Mmio bar) {
        this.bar = bar;
    }

    /** Starts to forward what is stored in a page of shared memory to the UAR of this number. */
    public SharedUar add(int number, UnsafeBuffer page) {
        SharedUar uar = new SharedUar(new UarRegisters(bar, number), page, records);
        pages.add(uar);
        return uar;
    }

    public void remove(SharedUar uar) {
        pages.remove(uar);
    }

    /** Whether any process could ring a doorbell. Nothing wakes the server when one does. */
    public boolean areInUse() {
        for (int i = 0; i < pages.size(); i++) {
            if (pages.get(i).hasQueues()) {
                return true;
            }
        }
        return false;
    }

    /** Rings the doorbells that have been stored since the last call, and returns how many. */
    public int forward() {
        int rung = 0;
        for (int i = 0; i < pages.size(); i++) {
            rung += pages.get(i).forward();
        }
        return rung;
    }
}
