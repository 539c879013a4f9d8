package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.ethernet.QosCapabilities;
import org.hcaemu.prm.ethernet.RateLimitContext;
import org.hcaemu.prm.ethernet.SetPpRateLimitIn;
import org.jspecify.annotations.Nullable;

/** The table of packet pacing. The driver picks its entries, and each SQ that names one has that rate to itself. */
final class RateLimits {
    private static final int ENTRIES = 128;
    private static final long HIGHEST_RATE = 100_000_000;

    /** An entry that is set. */
    record Rate(int uid, long kilobitsPerSecond, long burstBytes, int typicalBytes) {}

    private final @Nullable Rate[] rates = new Rate[ENTRIES];

    RateLimits(CommandTable commands) {
        commands.add(SetPpRateLimitIn.OPCODE, this::set);
    }

    static void advertise(CapabilityPages pages) {
        pages.general().qos(true);
        pages.page(CapabilityType.QOS, new QosCapabilities())
                .packetPacing(true)
                .packetPacingBurstBound(true)
                .packetPacingTypicalSize(true)
                .packetPacingUid(true)
                .packetPacingMinRate(1)
                .packetPacingMaxRate(HIGHEST_RATE)
                .packetPacingRateTableSize(ENTRIES);
    }

    /** Null for no limit. */
    @Nullable
    Rate find(int index) {
        return rates[index];
    }

    /** Refuses an index that a command may not give to an SQ. */
    void requireUsable(Command command, int index) {
        CommandFailure.requireRange("packet_pacing_rate_limit_index", index, 0, ENTRIES - 1);
        if (index != 0 && rates[index] == null) {
            throw CommandFailure.of(CommandStatus.BAD_RES_ERR, "rate %d has not been set by SET_PP_RATE_LIMIT", index);
        }
        requireOwn(command, index);
    }

    /** Linux clears an entry that an SQ still names, so that is allowed. */
    private void set(Command command) {
        SetPpRateLimitIn in = command.input(new SetPpRateLimitIn());
        RateLimitContext given = in.ctx();
        CommandFailure.requireRange("rate_limit_index", in.rateLimitIndex(), 1, ENTRIES - 1);
        CommandFailure.requireRange("rate_limit", given.rateLimit(), 0, HIGHEST_RATE);
        requireOwn(command, in.rateLimitIndex());
        rates[in.rateLimitIndex()] = given.rateLimit() == 0
                ? null
                : new Rate(command.uid(), given.rateLimit(), given.burstUpperBound(), given.typicalPacketSize());
    }

    private void requireOwn(Command command, int index) {
        Rate rate = rates[index];
        if (rate != null
                && ObjectTable.isUser(command.uid())
                && ObjectTable.isUser(rate.uid())
                && rate.uid() != command.uid()) {
            throw CommandFailure.of(CommandStatus.BAD_RES_ERR, "rate %d belongs to user context %d", index, rate.uid());
        }
    }
}
