package org.hcaemu.device.command;

import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.CreateGeneralObjectIn;
import org.hcaemu.prm.command.CreateGeneralObjectOut;
import org.hcaemu.prm.command.DestroyGeneralObjectIn;
import org.hcaemu.prm.command.GeneralObjectType;
import org.hcaemu.prm.command.SecondCapabilities;

/** Ranges of QP numbers that no queue gets. They are the device's only general objects. */
public final class ReservedQpNumbers {
    private static final int LOG_LEAST_RANGE = 6;
    private static final int LOG_GREATEST_RANGE = 12;

    private final ObjectTable<DeviceObject> ranges;
    private int reserved;

    public ReservedQpNumbers(Inventory inventory, ObjectTable<?> qps) {
        ranges = inventory.tableSharing("reserved QP range", qps, 1 << (Limits.LOG_QPS - LOG_LEAST_RANGE));
    }

    public void addTo(CommandTable commands) {
        commands.add(CreateGeneralObjectIn.OPCODE, this::create);
        commands.add(DestroyGeneralObjectIn.OPCODE, this::destroy);
    }

    public static void advertise(CapabilityPages pages) {
        pages.general().hcaCap2(true).generalObjTypes(1L << GeneralObjectType.RESERVED_QPN);
        pages.page(CapabilityType.GENERAL_2, new SecondCapabilities())
                .logMaxNumReservedQpn(Limits.LOG_QPS)
                .logReservedQpnGranularity(LOG_LEAST_RANGE)
                .logReservedQpnMaxAlloc(LOG_GREATEST_RANGE);
    }

    private void create(Command command) {
        CreateGeneralObjectIn in = command.input(new CreateGeneralObjectIn());
        CreateGeneralObjectOut out = command.output(new CreateGeneralObjectOut());
        requireType(in.objType());
        CommandFailure.requireRange("log_obj_range", in.logObjRange(), LOG_LEAST_RANGE, LOG_GREATEST_RANGE);
        int count = 1 << in.logObjRange();
        if (reserved + count > 1 << Limits.LOG_QPS) {
            throw CommandFailure.of(CommandStatus.LIM_ERR, "%d QP numbers are already reserved", reserved);
        }
        DeviceObject range = new DeviceObject();
        range.span = count;
        out.objId(ranges.add(command, range, (long) count * Long.BYTES).number());
        reserved += count;
    }

    private void destroy(Command command) {
        DestroyGeneralObjectIn in = command.input(new DestroyGeneralObjectIn());
        requireType(in.objType());
        reserved -= ranges.remove(command, in.objId()).span;
    }

    private static void requireType(int type) {
        if (type != GeneralObjectType.RESERVED_QPN) {
            throw CommandFailure.of(CommandStatus.BAD_OP_ERR, "general objects of type 0x%x are not supported", type);
        }
    }
}
