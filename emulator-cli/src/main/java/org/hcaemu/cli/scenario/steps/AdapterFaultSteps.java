package org.hcaemu.cli.scenario.steps;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.AdapterFaults;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.HealthSyndrome;
import org.hcaemu.prm.cq.CqeSyndrome;

/** Steps that make a host's adapter fail. */
public final class AdapterFaultSteps implements Family {
    private static final long MAX_24_BITS = 0xff_ffff;
    private static final int MAX_VECTOR = 63;

    /** What {@code exec} can bear: its own driver gives up on a command after a minute. */
    private static final Duration SLOWEST_UNDER_EXEC = Duration.ofSeconds(10);

    private final boolean underExec;

    /** Under {@code exec}, faults that only a kernel's driver can recover from are refused. */
    public AdapterFaultSteps(boolean underExec) {
        this.underExec = underExec;
    }

    @Override
    public List<String> signatures() {
        return List.of(
                "fatal: host syndrome",
                "pci_reset: host",
                "fail_qp: host qpn",
                "fail_cq: host cqn",
                "fail_wqe: host qpn nth syndrome",
                "fail_command: host opcode nth status",
                "hang_command: host opcode nth",
                "slow_commands: host opcode time",
                "lose_interrupt: host vector nth");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        if (underExec && Set.of("fatal", "pci_reset", "hang_command").contains(keys.name())) {
            throw keys.node()
                    .error("only a kernel's driver recovers from '" + keys.name()
                            + "', and exec has none; use a guest");
        }
        ScenarioHost host = scope.host(keys);
        if (keys.name().equals("pci_reset")) {
            return () -> {
                host.adapter().reset();
                host.adapter().enable();
            };
        }
        Consumer<AdapterFaults> fault = fault(keys, scope);
        return () -> fault.accept(host.adapter().faults());
    }

    private Consumer<AdapterFaults> fault(Keys keys, Scope scope) {
        long nth = keys.number("nth", 1, 1, Long.MAX_VALUE);
        LongSupplier qpn = scope.value(keys, "qpn", AdapterFaults.ANY, MAX_24_BITS);
        int opcode = constant(keys, "opcode", CommandOpcode.enumeration(), AdapterFaults.ANY);
        return switch (keys.name()) {
            case "fatal" -> {
                int syndrome = constant(keys, "syndrome", HealthSyndrome.enumeration(), HealthSyndrome.FW_INTERNAL_ERR);
                yield faults -> faults.fatal(syndrome);
            }
            case "fail_qp" -> faults -> faults.failQp((int) qpn.getAsLong());
            case "fail_cq" -> {
                LongSupplier cqn = Expression.of(keys.get("cqn"), scope, MAX_24_BITS);
                yield faults -> faults.failCq((int) cqn.getAsLong());
            }
            case "fail_wqe" -> {
                int syndrome =
                        constant(keys, "syndrome", CqeSyndrome.enumeration(), CqeSyndrome.TRANSPORT_RETRY_EXC_ERR);
                yield faults -> faults.failWqe((int) qpn.getAsLong(), nth, syndrome);
            }
            case "fail_command" -> {
                int status = constant(keys, "status", CommandStatus.enumeration(), CommandStatus.INT_ERR);
                yield faults -> faults.failCommand(opcode, nth, status);
            }
            case "hang_command" -> faults -> faults.hangCommand(opcode, nth);
            case "slow_commands" -> {
                Duration time = slowness(keys.get("time"));
                yield faults -> faults.slowCommands(opcode, time);
            }
            default -> {
                int vector = keys.integer("vector", AdapterFaults.ANY, 0, MAX_VECTOR);
                yield faults -> faults.loseInterrupt(vector, nth);
            }
        };
    }

    private Duration slowness(YamlNode node) {
        Duration time = Duration.ofNanos(Quantities.duration(node));
        if (time.isZero() || time.compareTo(underExec ? SLOWEST_UNDER_EXEC : Duration.ofDays(1)) > 0) {
            throw node.error("a slow command takes from 1ns to " + (underExec ? "10s under exec" : "a day"));
        }
        return time;
    }

    /** A value by its name or its number. None of these enumerations has a failure at 0. */
    private static int constant(Keys keys, String key, Enumeration enumeration, int fallback) {
        if (!keys.has(key)) {
            return fallback;
        }
        YamlNode node = keys.get(key);
        Enumeration.Value value = enumeration.find(node.word());
        if (value == null && node.word().matches("\\d+|0x\\p{XDigit}+")) {
            value = enumeration.find(Quantities.number(node));
        }
        if (value == null || value.number() == 0) {
            throw node.unknown(
                    key,
                    enumeration.values().stream()
                            .filter(each -> each.number() != 0)
                            .map(each -> YamlNode.normalise(each.name()))
                            .toList());
        }
        return (int) value.number();
    }
}
