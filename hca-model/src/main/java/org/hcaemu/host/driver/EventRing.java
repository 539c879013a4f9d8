package org.hcaemu.host.driver;

import java.util.function.Consumer;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.eq.CreateEqIn;
import org.hcaemu.prm.eq.CreateEqOut;
import org.hcaemu.prm.eq.DestroyEqIn;
import org.hcaemu.prm.eq.Eqe;

/** An EQ, and the handler of its interrupt. */
public final class EventRing {
    /** A busy handler tells its progress this often, so that the device sees room. */
    private static final int UPDATE_INTERVAL = 64;

    private final CommandChannel commands;
    private final UarRegisters uar;
    private final Consumer<Eqe> handler;
    private final Eqe eqe = new Eqe().allocate();
    private final Ring ring;
    private final int number;
    private int consumerCounter;

    EventRing(Driver driver, int vector, int logSize, long eventMask, Consumer<Eqe> handler) {
        this.commands = driver.commands();
        this.uar = driver.uar();
        this.handler = handler;
        ring = new Ring(driver.space().allocate((long) Eqe.SIZE << logSize), 0, logSize, Ring.logOf(Eqe.SIZE));
        ring.fill(eqe.owner(1).buffer());
        CreateEqIn in = PageLists.withPages(new CreateEqIn(), ring.buffer());
        in.opcode(CreateEqIn.OPCODE).eventBitmask(0, eventMask);
        in.eqContextEntry().logEqSize(logSize).uarPage(uar.number()).intr(vector);
        number = commands.execute(in, new CreateEqOut()).eqNumber();
        driver.interrupts().handle(vector, this::drain);
        uar.updateEq(number, consumerCounter, true);
    }

    public int number() {
        return number;
    }

    public Ring ring() {
        return ring;
    }

    public int consumerCounter() {
        return consumerCounter;
    }

    void destroy() {
        commands.execute(new DestroyEqIn().allocate().opcode(DestroyEqIn.OPCODE).eqNumber(number));
        ring.buffer().close();
    }

    /** Handles every event that has arrived, and arms the EQ again, also if a handler throws. */
    void drain() {
        try {
            while (next()) {
                if (++consumerCounter % UPDATE_INTERVAL == 0) {
                    uar.updateEq(number, consumerCounter, false);
                }
                handler.accept(eqe);
            }
        } finally {
            uar.updateEq(number, consumerCounter, true);
        }
    }

    private boolean next() {
        ring.read(consumerCounter, eqe.mutableBuffer(), 0, Eqe.SIZE);
        return eqe.owner() == ring.ownerAt(consumerCounter);
    }
}
