package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Placements;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Vport;
import org.hcaemu.device.queue.CompletionQueues;
import org.hcaemu.device.queue.CounterSets;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.ReceiveRings;
import org.hcaemu.device.queue.SendRings;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.device.queue.Uars;
import org.hcaemu.device.steering.Steering;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.EthernetCapabilities;

/** Puts the Ethernet side together. */
public final class Ethernet {
    /** The value of {@code wqe_inline_mode} that leaves it to each SQ which headers must be inline. */
    private static final int INLINE_NOT_REQUIRED = 2;

    private final Engine engine;
    private final CommandTable commands;
    private final Domains domains;
    private final EventQueues eqs;
    private final Vport vport;
    private final ObjectTable<Sq> sqs;
    private final ObjectTable<Rq> rqs;
    private final TransportInterfaces interfaces;
    private final Steering<ReceiveInterface> steering;
    private final Receiver receiver;

    /**
     * Adds the commands of steering and of the transport interfaces, and takes the vport's frames.
     *
     * @param qps SQs and RQs take their numbers from this table's space, as doorbells name them all alike
     */
    public Ethernet(
            Engine engine,
            Inventory inventory,
            CommandTable commands,
            Domains domains,
            EventQueues eqs,
            Vport vport,
            ObjectTable<?> qps) {
        this.engine = engine;
        this.commands = commands;
        this.domains = domains;
        this.eqs = eqs;
        this.vport = vport;
        sqs = inventory.tableSharing("SQ", qps, 1 << Limits.LOG_QPS);
        rqs = inventory.tableSharing("RQ", qps, 1 << Limits.LOG_QPS);
        interfaces = new TransportInterfaces(inventory, commands, domains, rqs);
        steering = new Steering<>(inventory, commands, interfaces.tirs);
        receiver = new Receiver(engine.trace(), steering, vport.counters());
        vport.receiveFramesWith(receiver);
    }

    /** Adds what the Ethernet side can do to the device's capabilities. */
    public static void advertise(CapabilityPages pages) {
        pages.general()
                .ethNetOffloads(true)
                .logMaxSq(Limits.LOG_QPS)
                .logMaxRq(Limits.LOG_QPS)
                .logMaxTis(TransportInterfaces.LOG_INTERFACES)
                .logMaxTir(TransportInterfaces.LOG_INTERFACES)
                .logMaxRqt(TransportInterfaces.LOG_RQTS)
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
        RateLimits.advertise(pages);
        Steering.advertise(pages);
        Vport.advertise(pages);
    }

    /** Adds the commands of SQs. */
    public void addSendQueues(
            Placements placements, Uars uars, CompletionQueues cqs, SendRings rings, KeyedMemory memory, Umr umr) {
        Transmitter transmitter = new Transmitter(engine.trace(), memory, umr, vport, steering, receiver);
        new SqCommands(
                        engine,
                        eqs,
                        sqs,
                        interfaces.tises,
                        domains,
                        placements,
                        uars,
                        cqs,
                        rings,
                        transmitter,
                        new RateLimits(commands))
                .addTo(commands);
    }

    /** Adds the commands of RQs. */
    public void addReceiveQueues(
            Placements placements,
            CompletionQueues cqs,
            SharedReceiveQueues srqs,
            CounterSets counterSets,
            ReceiveRings rings) {
        new RqCommands(engine, eqs, rqs, domains, placements, cqs, srqs, counterSets, rings, vport.counters())
                .addTo(commands);
    }
}
