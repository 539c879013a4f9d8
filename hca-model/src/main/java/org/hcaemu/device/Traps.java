package org.hcaemu.device;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.device.engine.Mishaps;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.trace.AdapterFaulted;
import org.hcaemu.trace.AdapterFaulted.Kind;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** An adapter's faults that wait for their occasion, and the record of all its faults on the trace. */
final class Traps implements Mishaps {
    /** In place of a number of occasions: each one. */
    static final long EVERY = 0;

    private static final class Trap {
        final int id;
        final Kind kind;
        final int aim;
        final long effect;
        final String words;
        long left;

        Trap(int id, Kind kind, int aim, long nth, long effect, String words) {
            this.id = id;
            this.kind = kind;
            this.aim = aim;
            this.effect = effect;
            this.words = words;
            left = nth;
        }
    }

    private final Trace trace;
    private final List<Trap> traps = new ArrayList<>();
    private int injected;

    Traps(Trace trace) {
        this.trace = trace;
    }

    /** Whether QPs of this type are a program's connections, and not the driver's own or for datagrams. */
    static boolean isConnected(int serviceType) {
        return serviceType == ServiceType.RC
                || serviceType == ServiceType.UC
                || serviceType == ServiceType.XRC
                || serviceType == ServiceType.DCI;
    }

    /** Sets one for the nth occasion that has the number {@code aim}. Its effect is not 0. */
    void set(Kind kind, int aim, long nth, long effect, String words) {
        traps.add(new Trap(++injected, kind, aim, nth, effect, words));
        tell(injected, kind, false, 0, words);
    }

    /** Tells of a fault that strikes as it is injected. */
    void strikeNow(Kind kind, int number, String words) {
        tell(++injected, kind, true, number, words);
    }

    void clear() {
        traps.clear();
    }

    List<String> describe() {
        return traps.stream()
                .map(trap -> trap.words + (trap.left == EVERY ? "" : " (" + trap.left + " to go)"))
                .toList();
    }

    @Override
    public int wqeSyndrome(int qpn, int serviceType) {
        return traps.isEmpty() ? 0 : (int) spring(Kind.FAILED_WQE, qpn, isConnected(serviceType));
    }

    @Override
    public long commandDelay(int opcode) {
        return Math.max(spring(Kind.HUNG_COMMAND, opcode, true), spring(Kind.SLOW_COMMAND, opcode, true));
    }

    @Override
    public int commandStatus(int opcode) {
        return (int) spring(Kind.FAILED_COMMAND, opcode, true);
    }

    boolean losesInterrupt(int vector) {
        return spring(Kind.LOST_INTERRUPT, vector, true) != 0;
    }

    /** Counts an occasion, and returns the greatest effect among the traps that it springs, or 0. */
    private long spring(Kind kind, int number, boolean countsAsAny) {
        long effect = 0;
        for (int i = 0; i < traps.size(); i++) {
            Trap trap = traps.get(i);
            if (trap.kind != kind || !(trap.aim == number || (trap.aim == AdapterFaults.ANY && countsAsAny))) {
                continue;
            }
            if (trap.left > 1) {
                trap.left--;
                continue;
            }
            if (trap.left != EVERY) {
                traps.remove(i--);
            }
            effect = Math.max(effect, trap.effect);
            tell(trap.id, kind, true, number, trap.words);
        }
        return effect;
    }

    private void tell(int id, Kind kind, boolean struck, int number, String words) {
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new AdapterFaulted(id, kind, struck, number, words));
        }
    }
}
