package org.hcaemu.trace.misuse;

import org.agrona.collections.Int2IntHashMap;
import org.agrona.collections.IntHashSet;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.QpStateChanged;

/** One adapter's QPs, with as much of their past as excuses what would otherwise be a mistake. */
final class KnownQps {
    private final IntHashSet live = new IntHashSet();
    private final IntHashSet reset = new IntHashSet();

    /** Of the QPs that the device itself has just failed, the state that their driver had left them in. */
    private final Int2IntHashMap failedIn = new Int2IntHashMap(-1);

    void onCommand(CommandExecuted command) {
        if (command.opcode() == CreateQpIn.OPCODE) {
            live.add(CommandRules.output(command, new CreateQpOut()).qpn());
        } else if (command.opcode() == DestroyQpIn.OPCODE) {
            int qpn = CommandRules.input(command, new DestroyQpIn()).qpn();
            live.remove(qpn);
            reset.remove(qpn);
            failedIn.remove(qpn);
        }
    }

    void onState(QpStateChanged changed) {
        if (changed.to() == QpState.RST && changed.from() >= QpState.RTR) {
            reset.add(changed.qpn());
        }
        if (changed.cause().isEmpty()) {
            failedIn.remove(changed.qpn());
        } else if (changed.to() == QpState.ERR || changed.to() == QpState.SQER) {
            failedIn.put(changed.qpn(), changed.from());
        }
    }

    void clear() {
        live.clear();
        reset.clear();
        failedIn.clear();
    }

    boolean exists(int qpn) {
        return live.contains(qpn);
    }

    /** Whether it has been in use, and was then reset. */
    boolean wasReset(int qpn) {
        return reset.contains(qpn);
    }

    /** The {@link QpState} in which the device has failed it, or -1. This tells once, as the driver then knows too. */
    int takeFailedState(int qpn) {
        return failedIn.remove(qpn);
    }
}
