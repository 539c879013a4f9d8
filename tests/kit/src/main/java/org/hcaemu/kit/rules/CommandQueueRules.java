package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.ChecksumMode;
import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandMailbox;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.DeliveryStatus;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.command.NopIn;
import org.hcaemu.prm.command.NopOut;
import org.hcaemu.prm.command.QueryHcaCapIn;
import org.hcaemu.prm.command.QueryHcaCapOut;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;

@Chapter(
        id = "CMD",
        title = "The command queue",
        needs = {})
final class CommandQueueRules {
    private CommandQueueRules() {}

    @Holds(
            number = 1,
            says = "One doorbell runs the commands of all its slots, and each entry comes back with its "
                    + "token and, unless `cmdif_checksum` is 0, a signature that makes its XOR 0xff.",
            evidence = "Linux keeps many slots busy; a real entry has that signature: "
                    + "https://lore.kernel.org/r/YPkU4HZwKMf9kuBH@syu-laptop")
    static void slots(Rig rig, Choices any) {
        Set<Integer> pds = new HashSet<>(Set.of(rig.pd));
        while (any.step()) {
            for (RigCommand command : ringSome(rig, any).values()) {
                CommandEntry done = command.await();
                same(command.entry, done, "token");
                if (rig.general.cmdifChecksum() != ChecksumMode.DISABLED) {
                    same("what the entry's XOR lacks of 0xff", 0, RigCommand.check(done, 0));
                }
                that(pds.add(Flyweights.over(command.output(), new AllocPdOut()).pd()), "two PDs have one number");
            }
        }
    }

    @Holds(
            number = 2,
            says = "An unknown opcode is delivered, fails with status BAD_OP, and leaves the queue working.",
            evidence = "Linux probes with QUERY_ISSI, and tells an old firmware by the status")
    static void unknownOpcode(Rig rig, Choices any) {
        while (any.step()) {
            byte[] input = new byte[NopIn.SIZE];
            Flyweights.over(input, new CommandIn()).opcode(any.from(0xf000, 0xffff));
            RigCommand command = rig.firmware.prepare(0, input, NopOut.SIZE).write();
            rig.firmware.ring(1);
            same("the status", CommandStatus.BAD_OP_ERR, refused("an unknown opcode", command::output));
            rig.firmware.run(new NopIn().allocate());
        }
    }

    @Holds(
            number = 3,
            says = "A mailbox with a wrong token or block number, or a chain that loops, ends the command "
                    + "with that delivery status.",
            evidence = "Linux names the statuses in `deliv_status_to_str`")
    static void mailboxes(Rig rig, Choices any) {
        while (any.step()) {
            byte[] input = rig.firmware.input(new QueryHcaCapIn().allocate());
            RigCommand command = rig.firmware.prepare(0, input, QueryHcaCapOut.SIZE);
            CommandMailbox box = command.outputs.get(any.from(0, command.outputs.size() - 2));
            int fault = any.from(0, 2);
            switch (fault) {
                case 0 -> box.token(box.token() ^ any.from(1, 0xff));
                case 1 -> box.blockNumber(box.blockNumber() + any.from(1, 9));
                default -> box.nextPointer(command.entry.outputMailboxPointer());
            }
            command.write();
            rig.firmware.ring(1);
            same(
                    "the delivery status",
                    fault == 0 ? DeliveryStatus.TOKEN_ERR : DeliveryStatus.BAD_BLOCK_NUMBER,
                    command.await().status());
        }
    }

    @Holds(
            number = 4,
            cold = true,
            needs = "cmdif_checksum",
            says = "With `cmdif_checksum` 3, a signed command runs, and one with a wrong signature does not.",
            evidence = "Linux signs in `set_signature`, and names delivery status 1 a signature error")
    static void signatures(Rig rig, Choices any) {
        rig.firmware.signs = true;
        rig.firmware.setCapabilities(CapabilityType.GENERAL, rig.general.cmdifChecksum(ChecksumMode.ENABLED));
        rig.start();
        while (any.step()) {
            RigCommand command = rig.firmware.prepare(0, rig.firmware.input(new NopIn().allocate()), NopOut.SIZE);
            int damage = any.flag() ? any.from(1, 0xff) : 0;
            command.entry.signature(command.entry.signature() ^ damage);
            command.write();
            rig.firmware.ring(1);
            same(
                    "the delivery status",
                    damage == 0 ? DeliveryStatus.OK : DeliveryStatus.SIGNATURE_ERR,
                    command.await().status());
        }
    }

    @Holds(
            number = 5,
            says = "Once an EQ takes command events, each slot that completes is named in exactly one.",
            evidence = "Linux's `mlx5_cmd_comp_handler` wakes the waiter of each bit")
    static void events(Rig rig, Choices any) {
        RigEq eq = new RigEq(rig, 1L << EventType.CMD, context -> {});
        eq.drain();
        while (any.step()) {
            Set<Integer> rung = ringSome(rig, any).keySet();
            rig.device.pass(TimeUnit.SECONDS.toNanos(1));
            List<Integer> named = new ArrayList<>();
            for (Eqe eqe : eq.drain()) {
                same("the event's type", EventType.CMD, eqe.eventType());
                BitSet.valueOf(new long[] {Integer.toUnsignedLong(eqe.command().commandCompletionVector())}).stream()
                        .forEach(named::add);
            }
            same(
                    "the list of slots in events",
                    List.copyOf(rung),
                    named.stream().sorted().toList());
        }
    }

    @Holds(
            number = 6,
            says = "The health counter moves with time, and no health syndrome is set.",
            evidence =
                    "Linux reads it every two seconds in `poll_health`, and gives up on a device whose counter stands")
    static void health(Rig rig, Choices any) {
        while (any.step()) {
            int before =
                    rig.firmware.register(InitSegment.HEALTH_COUNTER_OFFSET).healthCounter();
            rig.device.pass(TimeUnit.MILLISECONDS.toNanos(any.from(2000, 3000)));
            InitSegment after = rig.firmware.register(InitSegment.HEALTH_COUNTER_OFFSET);
            that(after.healthCounter() != before, "the health counter has stood still for two seconds");
            same("the health syndrome", 0, after.healthSyndrome());
        }
    }

    private static Map<Integer, RigCommand> ringSome(Rig rig, Choices any) {
        Map<Integer, RigCommand> commands = new TreeMap<>();
        for (int i = any.from(1, 6); i > 0; i--) {
            commands.computeIfAbsent(any.from(0, rig.firmware.slots - 1), slot -> rig.firmware
                    .prepare(slot, rig.firmware.input(new AllocPdIn().allocate()), AllocPdOut.SIZE)
                    .write());
        }
        rig.firmware.ring(commands.keySet().stream().mapToInt(slot -> 1 << slot).sum());
        return commands;
    }
}
