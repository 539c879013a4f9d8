package org.hcaemu.device.command;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.prm.capability.AtomicCapabilities;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.ChecksumMode;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.QueryHcaCapOut;
import org.hcaemu.prm.command.SetHcaCapIn;
import org.hcaemu.prm.mkey.OdpCapabilities;

/** QUERY_HCA_CAP and SET_HCA_CAP. Only a few fields can be set; as on hardware, the others are ignored. */
public final class Capabilities {
    private final CapabilityPages maximum;
    private final CapabilityPages current;
    private final GeneralCapabilities general;
    private final AtomicCapabilities atomic;

    public Capabilities(CapabilityPages maximum) {
        this.maximum = maximum;
        current = maximum.copy();
        general = current.general().cmdifChecksum(ChecksumMode.INITIAL_STATE);
        atomic = current.atomic().atomicReq8BEndiannessMode(0);
    }

    public int checksumMode() {
        return general.cmdifChecksum();
    }

    public int logMaxQps() {
        return general.logMaxQp();
    }

    /** Whether a requester stores the 8-byte result of an atomic in the host's order, and not big-endian. */
    public boolean atomicResultsInHostOrder() {
        return atomic.atomicReq8BEndiannessMode() == 1;
    }

    void query(Command command) {

        DirectBuffer page = ((command.opMod() & 1) == 0 ? maximum : current).find(command.opMod() >> 1);

        MutableDirectBuffer out = command.output(new QueryHcaCapOut()).mutableBuffer();
        // Programs ask for the page of a feature without first checking for the feature. Zeros say that it is absent.
        if (page != null) {
            out.putBytes(QueryHcaCapOut.CAPABILITY_OFFSET, page, 0, page.capacity());
        }
    }

    void set(Command command) {
        command.requireInput(SetHcaCapIn.CAPABILITY_OFFSET + GeneralCapabilities.SIZE);
        DirectBuffer in = command.extendedInput(SetHcaCapIn.SIZE);
        switch (command.opMod() >> 1) {
            case CapabilityType.GENERAL ->
                setGeneral(new GeneralCapabilities().wrap(in, SetHcaCapIn.CAPABILITY_OFFSET));
            case CapabilityType.ATOMIC -> {
                int mode = new AtomicCapabilities()
                        .wrap(in, SetHcaCapIn.CAPABILITY_OFFSET)
                        .atomicReq8BEndiannessMode();
                CommandFailure.requireRange("atomic_req_8B_endianness_mode", mode, 0, 1);
                atomic.atomicReq8BEndiannessMode(mode);
            }
            // Software always chooses the UDP source port, which is all that a driver sets here.
            case CapabilityType.ROCE -> {}
            // All that can wait for a page does so from the start.
            case CapabilityType.ODP ->
                CommandFailure.refuseIf(
                        new OdpCapabilities()
                                .wrap(in, SetHcaCapIn.CAPABILITY_OFFSET)
                                .memPageFault(),
                        "mem_page_fault");
            default -> throw CommandFailure.badOpMod(command.opMod());
        }
    }

    private void setGeneral(GeneralCapabilities wanted) {
        CommandFailure.requireRange("log_max_qp", wanted.logMaxQp(), 0, Limits.LOG_QPS);
        CommandFailure.requireRange("pkey_table_size", wanted.pkeyTableSize(), 0, 0);
        CommandFailure.refuseIf(wanted.uar4k(), "uar_4k");
        CommandFailure.refuseIf(wanted.logUarPageSz() != 0, "a UAR page of more than 4 KiB");
        CommandFailure.refuseIf(ChecksumMode.enumeration().find(wanted.cmdifChecksum()) == null, "cmdif_checksum 2");
        general.cmdifChecksum(wanted.cmdifChecksum());
        if (wanted.logMaxQp() != 0) {
            general.logMaxQp(wanted.logMaxQp());
        }
    }
}
