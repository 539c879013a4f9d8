package org.hcaemu.device.steering;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowFieldsSupported;
import org.hcaemu.prm.steering.FlowTableCapabilities;
import org.hcaemu.prm.steering.FlowTableProperties;
import org.hcaemu.prm.steering.FlowTableType;
import org.hcaemu.prm.steering.MatchParameters;

/**
 * Leads frames through the flow tables.
 *
 * @param <D> a TIR, of which steering needs only the number
 */
public final class Steering<D extends DeviceObject> {
    /** As high as Linux's fixed layout of levels needs. It is not enforced: Linux puts its anchor table above it. */
    private static final int HIGHEST_LEVEL = 63;

    /** How a frame's way through the tables ends. */
    public enum Verdict {
        /** An entry allowed it, or forwarded it to TIRs. */
        PASSED,
        /** An entry dropped it. */
        DROPPED,
        /** The last table had no entry for it. */
        MISSED
    }

    /** Takes the frame that is being steered, once for each of its destinations. */
    public interface Delivery<D> {
        void deliver(D tir, int flowTag);
    }

    private final FlowTables<D> tables;
    private int lastTable;

    public Steering(Inventory inventory, CommandTable commands, ObjectTable<D> tirs) {
        tables = new FlowTables<>(inventory, commands);
        new FlowEntries<>(inventory, commands, tables, tirs);
    }

    public static void advertise(CapabilityPages pages) {
        pages.general()
                .nicFlowTable(true)
                .logMaxFlowCounterBulk(FlowEntries.LOG_COUNTERS_PER_QUERY)
                .maxFlowCounter31_16(FlowEntries.COUNTERS >>> Short.SIZE)
                .maxFlowCounter15_0(Wrapping.to16(FlowEntries.COUNTERS));
        FlowTableCapabilities page = pages.page(CapabilityType.FLOW_TABLE, new FlowTableCapabilities());
        page.nicRxMultiPathTirs(true).nicRxMultiPathTirsFts(true);
        FlowTableProperties receive = page.flowTablePropertiesNicReceive()
                .ftSupport(true)
                .flowCounter(true)
                .flowModifyEn(true)
                .modifyRoot(true)
                .identifiedMissTableMode(true)
                .flowTableModify(true)
                .resetRootToDefault(true)
                .logMaxFtSize(FlowTables.LOG_TABLE_SIZE)
                .maxFtLevel(HIGHEST_LEVEL)
                .logMaxFtNum(FlowTables.LOG_TABLES)
                .logMaxFlowCounter(FlowEntries.LOG_COUNTERS_PER_ENTRY)
                .logMaxDestination(FlowEntries.LOG_DESTINATIONS)
                .logMaxFlow(FlowTables.LOG_TABLE_SIZE);
        FlowFieldsSupported fields = receive.ftFieldSupport();
        for (Field field : FlowFieldsSupported.layout().fields()) {
            field.set(fields.mutableBuffer(), fields.offset(), 1);
        }
        receive.ftFieldBitmaskSupport().copy(fields.outerVxlanVni(false).innerIpVersion(false));
        page.flowTablePropertiesNicTransmit().copy(receive).logMaxDestination(0);
    }

    /** Whether frames of a {@link FlowTableType} meet any table. */
    public boolean hasRoot(int type) {
        return tables.root(type) != null;
    }

    /** The number of the last table that the last frame met, or 0 if it met none. */
    public int lastTable() {
        return lastTable;
    }

    /** Steers a frame of this many bytes, FCS included. A tag stays with it until a later entry sets another. */
    public Verdict steer(int type, MatchParameters fields, int octets, Delivery<D> delivery) {
        Verdict verdict = Verdict.MISSED;
        int flowTag = 0;
        lastTable = 0;
        SteeringTable<D> table = tables.root(type);
        while (table != null) {
            lastTable = table.number();
            SteeringEntry<D> entry = table.find(fields);
            if (entry == null) {
                table = table.onMiss;
                continue;
            }
            count(entry, octets);
            if (!entry.does(FlowAction.FWD_DEST)) {
                return entry.does(FlowAction.DROP) && verdict == Verdict.MISSED ? Verdict.DROPPED : Verdict.PASSED;
            }
            flowTag = entry.flowTag == 0 ? flowTag : entry.flowTag;
            for (int i = 0; i < entry.tirs.size(); i++) {
                delivery.deliver(entry.tirs.get(i), flowTag);
                verdict = Verdict.PASSED;
            }
            table = entry.nextTable;
        }
        return verdict;
    }

    private static void count(SteeringEntry<?> entry, int octets) {
        for (int i = 0; i < entry.counters.size() && entry.does(FlowAction.COUNT); i++) {
            SteeringCounter counter = entry.counters.get(i);
            counter.packets++;
            counter.octets += octets;
        }
    }
}
