package org.hcaemu.device;

import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ReservedQpNumbers;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.ethernet.Ethernet;
import org.hcaemu.device.management.Management;
import org.hcaemu.device.memory.DeviceMemory;
import org.hcaemu.device.port.RoceRouting;
import org.hcaemu.device.queue.PageFaults;
import org.hcaemu.device.queue.TagQueues;
import org.hcaemu.prm.capability.ChecksumMode;
import org.hcaemu.prm.capability.GeneralCapabilities;

/** The capabilities that the device reports. Each is one that works. */
final class Advertised {
    private static final int ETHERNET_PORT = 1;
    private static final int NO_UMR_FENCE = 2;
    private static final int LOG_BLUEFLAME_REGISTER = 9;
    private static final int LOG_MIB = 20;
    private static final int ACK_DELAY = 16;

    /** Without this hint, Linux's NVMe target asks for a larger send queue than exists once it protects its blocks. */
    private static final int DATA_SEGMENTS_OF_A_READ = 30;

    // Never changed; each function has its own copy of the current values.
    private static final CapabilityPages ON_ETHERNET = onEthernet();
    private static final CapabilityPages ON_INFINIBAND = onInfiniband();

    private Advertised() {}

    static CapabilityPages maximum(LinkLayer link) {
        return link == LinkLayer.ETHERNET ? ON_ETHERNET : ON_INFINIBAND;
    }

    private static CapabilityPages onEthernet() {
        CapabilityPages pages = common();
        pages.general().portType(ETHERNET_PORT);
        RoceRouting.advertise(pages);
        Ethernet.advertise(pages);
        return pages;
    }

    private static CapabilityPages onInfiniband() {
        CapabilityPages pages = common();
        pages.general().ibVirt(true).pkv(true);
        TagQueues.advertise(pages);
        return pages;
    }

    private static CapabilityPages common() {
        CapabilityPages pages = new CapabilityPages();
        limits(pages.general());
        features(pages.general());
        pages.atomic()
                .atomicReq8BEndiannessMode(1)
                .supportedAtomicReq8BEndiannessMode1(true)
                .atomicOperations(0b1111)
                .atomicSizeQp(Integer.BYTES | Long.BYTES)
                .atomicSizeDc(Integer.BYTES | Long.BYTES);
        DeviceMemory.advertise(pages);
        ReservedQpNumbers.advertise(pages);
        PageFaults.advertise(pages);
        Management.advertise(pages);
        return pages;
    }

    private static void limits(GeneralCapabilities general) {
        general.logMaxQp(Limits.LOG_QPS)
                .logMaxQpSz(Limits.LOG_WQ_SIZE)
                .logMaxWqSz(Limits.LOG_WQ_SIZE)
                .logMaxSrq(Limits.LOG_SRQS)
                .logMaxRmp(Limits.LOG_SRQS)
                .logMaxSrqSz(Limits.LOG_WQ_SIZE)
                .logMaxCq(Limits.LOG_CQS)
                .logMaxCqSz(Limits.LOG_CQ_SIZE)
                .logMaxEq(Limits.LOG_EQS)
                .logMaxEqSz(Limits.LOG_EQ_SIZE)
                .logMaxMkey(Limits.LOG_MKEYS)
                .logMaxMrwSz(Long.SIZE)
                .logMaxKlmListSize(Limits.LOG_KLMS)
                .maxIndirection(Limits.INDIRECTION)
                .maxSglForOptimizedPerformance(DATA_SEGMENTS_OF_A_READ)
                .logMaxPd(Limits.LOG_PDS)
                .logMaxXrcd(Limits.LOG_XRCDS)
                .logMaxTransportDomain(Limits.LOG_TRANSPORT_DOMAINS)
                .logMaxUctx(Limits.LOG_USER_CONTEXTS)
                .logMaxUmem(Limits.LOG_UMEMS)
                .logMaxMcg(Limits.LOG_MULTICAST_GROUPS)
                .maxQpMcg(Limits.QPS_PER_MULTICAST_GROUP)
                .maxQpCnt(Limits.Q_COUNTER_SETS)
                .logMaxRaReqQp(Limits.LOG_READS_AND_ATOMICS)
                .logMaxRaResQp(Limits.LOG_READS_AND_ATOMICS)
                .logMaxRaReqDc(Limits.LOG_READS_AND_ATOMICS)
                .logMaxRaResDc(Limits.LOG_READS_AND_ATOMICS)
                .logMaxDciStreamChannels(Limits.LOG_DCI_STREAMS)
                .logMaxDciErroredStreams(Limits.LOG_DCI_STREAMS)
                .maxWqeSzSqDc(Limits.SEND_WQE_BYTES)
                .logMaxMsg(Limits.LOG_MESSAGE)
                .maxWqeSzSq(Limits.SEND_WQE_BYTES)
                .maxWqeSzRq(1 << Limits.LOG_RECEIVE_WQE_BYTES)
                .logPgSz(Limits.LOG_PAGE)
                .uarSz(Limits.LOG_BAR - LOG_MIB)
                .logBfRegSize(LOG_BLUEFLAME_REGISTER)
                .localCaAckDelay(ACK_DELAY)
                .deviceFrequencyKhz(Engine.FREQUENCY_KHZ)
                .deviceFrequencyMhz(Engine.FREQUENCY_KHZ / 1000)
                .numPorts(1)
                .maxTc(1);
    }

    private static void features(GeneralCapabilities general) {
        general.cmdifChecksum(ChecksumMode.ENABLED)
                .forceTeardown(true)
                .bf(true)
                .cqeVersion(1)
                .cqOi(true)
                .cqResize(true)
                .cqModeration(true)
                .cqPeriodStartFromCqe(true)
                .cqPeriodModeModify(true)
                .cqEqRemap(true)
                .scqeBreakModeration(true)
                .cqe128Always(true)
                .sctrDataCqe(true)
                .basicCyclicRcvWqe(true)
                .vportCounters(true)
                .vportCounterLocalLoopback(true)
                .rc(true)
                .uc(true)
                .ud(true)
                .xrc(true)
                .dct(true)
                .qpcExtension(true)
                .atomic(true)
                .blockLbMc(true)
                .qkv(true)
                .dmaMmoQp(true)
                .logDmaMmoMaxSize(Limits.LOG_COPY)
                .imaicl(true)
                .sho(true)
                .sigerrCqe(true)
                .sigerrDomainAndSigType(true)
                .drainSigerr(true)
                .sigCrc32c(true)
                .sigCrc64Xp10(true)
                .sigBlock4048(true)
                .fixedBufferSize(true)
                .umrExtendedTranslationOffset(true)
                .umrPtrRlky(true)
                .umrFence(NO_UMR_FENCE)
                .nullMkey(true)
                .repeatedMkey(true)
                .dumpFillMkey(true)
                .terminateScatterListMkey(true)
                .outOfSeqCnt(true)
                .retransmissionQCounters(true)
                .enhancedErrorQCounters(true)
                .rts2rtsQpCountersSetId(true);
    }
}
