package org.hcaemu.device;

import java.time.Duration;
import java.util.List;
import org.hcaemu.bus.Steppable;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.pci.Health;
import org.hcaemu.device.queue.CqProbe;
import org.hcaemu.device.transport.QpProbe;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.HealthSyndrome;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.trace.AdapterFaulted.Kind;

/**
 * Makes an adapter fail on demand. Occasions are counted from 1, and from the call. A fault that waits for its occasion
 * outlives resets. A call that is refused throws {@link IllegalArgumentException}, and changes nothing.
 *
 * <pre>{@code
 * host.adapter().faults().failWqe(qp.number(), 3, CqeSyndrome.TRANSPORT_RETRY_EXC_ERR);
 * }</pre>
 */
public final class AdapterFaults {
    /** Any opcode or vector; or any RC, UC, XRC or DC QP, which spares those that a driver keeps for itself. */
    public static final int ANY = -1;

    private static final int MAX_QPN = 0xff_ffff;
    private static final int MAX_OPCODE = 0xffff;
    private static final Duration SLOWEST = Duration.ofDays(1);

    Runnable onWork = () -> {};

    private final Traps traps;
    private final HcaFunction function;
    private final Health health;

    AdapterFaults(Traps traps, HcaFunction function, Health health) {
        this.traps = traps;
        this.function = function;
        this.health = health;
    }

    /**
     * Kills the firmware with a {@link HealthSyndrome}. All work stops without a CQE or an event, the health counter
     * stands, and the health buffer asks for a reset. A software reset or a PCI reset revives the adapter.
     */
    public AdapterFaults fatal(int syndrome) {
        String name = failureName("health syndrome", HealthSyndrome.enumeration(), syndrome);
        traps.strikeNow(Kind.FATAL, 0, "the firmware dies with " + name);
        function.reset();
        health.fail(syndrome);
        return this;
    }

    /** Gives a QP a fatal error: it raises the event, enters ERR and flushes. {@link #ANY} fails them all. */
    public AdapterFaults failQp(int qpn) {
        require(
                function.dcts().stream().noneMatch(dct -> dct.number() == qpn),
                label("DCT", qpn) + " has no error state; fail its initiators, or its CQ");
        List<QpProbe> struck = function.qps().stream()
                .filter(qp -> qpn == ANY ? Traps.isConnected(qp.context().st()) : qp.number() == qpn)
                .filter(qp ->
                        qp.context().state() != QpState.RST && qp.context().state() != QpState.ERR)
                .toList();
        require(
                !struck.isEmpty(),
                "the adapter has no " + (qpn == ANY ? "connected QP" : label("QP", qpn))
                        + " that is out of reset and not yet in error");
        for (QpProbe qp : struck) {
            traps.strikeNow(Kind.FAILED_QP, qp.number(), label("QP", qp.number()) + " has a fatal error");
            qp.fail();
        }
        onWork.run();
        return this;
    }

    /** Gives a CQ an error: it raises the event, takes no more CQEs, and fails the queues that complete on it. */
    public AdapterFaults failCq(int cqn) {
        CqProbe struck = function.cqs().stream()
                .filter(cq -> cq.number() == cqn && cq.context().status() == CqStatus.OK)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the adapter has no " + label("CQ", cqn) + " that is not yet in error"));
        traps.strikeNow(Kind.FAILED_CQ, cqn, label("CQ", cqn) + " has an error");
        struck.fail();
        onWork.run();
        return this;
    }

    /** The nth send WQE that a QP starts is not carried out, and fails with a {@link CqeSyndrome}. */
    public AdapterFaults failWqe(int qpn, long nth, int syndrome) {
        requireAim("a QP number", qpn, MAX_QPN);
        String words = "WQE " + nth + " of " + (qpn == ANY ? "the connected QPs" : label("QP", qpn)) + " fails with "
                + failureName("CQE syndrome", CqeSyndrome.enumeration(), syndrome);
        traps.set(Kind.FAILED_WQE, qpn, counted(nth), syndrome, words);
        return this;
    }

    /** The nth command with a {@link CommandOpcode} is not carried out, and fails with a {@link CommandStatus}. */
    public AdapterFaults failCommand(int opcode, long nth, int status) {
        String words = command(opcode) + " " + nth + " fails with "
                + failureName("status", CommandStatus.enumeration(), status);
        traps.set(Kind.FAILED_COMMAND, opcode, counted(nth), status, words);
        return this;
    }

    /** The nth command with an opcode is neither carried out nor answered. Those in other slots are. */
    public AdapterFaults hangCommand(int opcode, long nth) {
        traps.set(
                Kind.HUNG_COMMAND,
                opcode,
                counted(nth),
                Steppable.NEVER,
                command(opcode) + " " + nth + " is never answered");
        return this;
    }

    /** Each command with an opcode takes this long, up to a day. */
    public AdapterFaults slowCommands(int opcode, Duration time) {
        require(
                time.compareTo(Duration.ZERO) > 0 && time.compareTo(SLOWEST) <= 0,
                "a slow command takes from 1 ns to a day");
        traps.set(
                Kind.SLOW_COMMAND,
                opcode,
                Traps.EVERY,
                time.toNanos(),
                "each " + command(opcode) + " takes " + time.toNanos() + " ns");
        return this;
    }

    /** The nth interrupt of an MSI-X vector is lost. Its EQE is written, and its EQ stays disarmed. */
    public AdapterFaults loseInterrupt(int vector, long nth) {
        requireAim("a vector", vector, Limits.MSIX_VECTORS - 1);
        String words = "interrupt " + nth + (vector == ANY ? "" : " of vector " + vector) + " is lost";
        traps.set(Kind.LOST_INTERRUPT, vector, counted(nth), 1, words);
        return this;
    }

    /** Removes the faults that wait for an occasion. What has failed stays so, and a slow command keeps its time. */
    public AdapterFaults clear() {
        traps.clear();
        return this;
    }

    private static String command(int opcode) {
        requireAim("an opcode", opcode, MAX_OPCODE);
        return opcode == ANY ? "command" : CommandOpcode.nameOf(opcode);
    }

    private static String label(String kind, int number) {
        return kind + " 0x" + Integer.toHexString(number);
    }

    private static String failureName(String what, Enumeration names, int value) {
        require(
                value != 0 && names.find(value) != null,
                "0x" + Integer.toHexString(value) + " is no " + what + " of a failure");
        return names.nameOf(value);
    }

    private static long counted(long nth) {
        require(nth >= 1, "occasions are counted from 1, not " + nth);
        return nth;
    }

    private static void requireAim(String what, int value, int max) {
        require(value >= ANY && value <= max, what + " is from 0 to " + max + ", not " + value);
    }

    private static void require(boolean holds, String cause) {
        if (!holds) {
            throw new IllegalArgumentException(cause);
        }
    }
}
