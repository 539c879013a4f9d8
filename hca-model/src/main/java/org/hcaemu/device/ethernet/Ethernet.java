package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.queue.Queues;
import org.hcaemu.device.steering.Steering;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.EthernetCapabilities;

/** Puts the Ethernet side together. */
public final class Ethernet {
    /** The value of {@code wqe_inline_mode} that leaves it to each SQ which headers must be inline. */
    private static final int INLINE_NOT_REQUIRED = 2;

    private Ethernet() {}

    /** Adds what the Ethernet side can do to the device's capabilities. */
    public static void advertise(CapabilityPages pages) {
        pages.general()
                .ethNetOffloads(true)
                .logMaxSq(Limits.LOG_QPS)
                .logMaxRq(Limits.LOG_QPS)
                .logMaxTis(TransportInterfaces.LOG_INTERFACES)
                .logMaxTir(TransportInterfaces.LOG_INTERFACES)
                .logMaxRqt(TransportInterfaces.LOG_INTERFACES)
                .logMaxRqtSize(TransportInterfaces.LOG_RQT_SIZE)
                .logMaxWqSz(Limits.LOG_WQ_SIZE)
                .maxTc(1)
                .padTxEthPacket(true)
                .modifyRqCounterSetId(true)
                .stridingRq(true)
                .extStrideNumRange(true)
                .logMinStrideSzRq(Strides.LOG_LEAST_SIZE)
                .logMaxStrideSzRq(Strides.LOG_GREATEST_SIZE)
                .cqeCompression(true)
                .miniCqeRespStrideIndex(true)
                .cqeCompressionMaxNum(ReceiveCompletions.LONGEST_RUN)
                .cqeCompressionTimeout(1);
        pages.page(CapabilityType.ETHERNET_OFFLOADS, new EthernetCapabilities())
                .csumCap(true)
                .cqeChecksumFull(true)
                .vlanCap(true)
                .wqeVlanInsert(true)
                .scatterFcs(true)
                .selfLbEnModifiable(true)
                .maxLsoCap(Transmitter.LOG_LSO_BYTES)
                .wqeInlineMode(INLINE_NOT_REQUIRED)
                .enhancedMultiPktSendWqe(true)
                .regUmrSq(true)
                .rssIndTblCap(TransportInterfaces.LOG_RQT_SIZE);
        Steering.advertise(pages);
        Port.advertise(pages);
    }

    /**
     * Adds the Ethernet commands, and takes the port's frames. Called anew after each teardown or reset.
     *
     * @param qps SQs and RQs take their numbers from this table's space, as doorbells name them all alike
     */
    public static void install(
            Engine engine,
            Inventory inventory,
            CommandTable commands,
            Domains domains,
            Queues queues,
            Umr umr,
            Port port,
            ObjectTable<?> qps) {
        ObjectTable<Sq> sqs = inventory.tableSharing("SQ", qps);
        ObjectTable<Rq> rqs = inventory.tableSharing("RQ", qps);
        TransportInterfaces interfaces = new TransportInterfaces(inventory, commands, domains, rqs);
        Steering<ReceiveInterface> steering = new Steering<>(inventory, commands, interfaces.tirs);
        Receiver receiver = new Receiver(engine.trace(), steering, port.vportCounters());
        Transmitter transmitter = new Transmitter(engine.trace(), queues.memory(), umr, port, steering, receiver);
        new EthernetQueues(engine, domains, queues, sqs, rqs, interfaces.tises, transmitter, port.vportCounters())
                .addTo(commands);
        port.receiveFramesWith(receiver);
    }
}
