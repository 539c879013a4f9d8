package org.hcaemu.device.management;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Expect;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.command.ModifyVportStateIn;
import org.hcaemu.prm.command.QueryVportStateIn;
import org.hcaemu.prm.command.QueryVportStateOut;
import org.hcaemu.prm.command.TeardownHcaIn;
import org.hcaemu.prm.command.TeardownProfile;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.register.AccessRegisterIn;
import org.hcaemu.prm.register.AccessRegisterOut;
import org.hcaemu.prm.register.CoreDump;
import org.hcaemu.prm.register.DumpSegmentType;
import org.hcaemu.prm.register.FecMode;
import org.hcaemu.prm.register.LinkMode;
import org.hcaemu.prm.register.LinkProtocol;
import org.hcaemu.prm.register.Mcam;
import org.hcaemu.prm.register.Mcia;
import org.hcaemu.prm.register.Mcqi;
import org.hcaemu.prm.register.Mcqs;
import org.hcaemu.prm.register.Mfrl;
import org.hcaemu.prm.register.Mlcr;
import org.hcaemu.prm.register.ModuleStatus;
import org.hcaemu.prm.register.MtrcCap;
import org.hcaemu.prm.register.MtrcConf;
import org.hcaemu.prm.register.MtrcCtrl;
import org.hcaemu.prm.register.MtrcStdb;
import org.hcaemu.prm.register.Paos;
import org.hcaemu.prm.register.Pfcc;
import org.hcaemu.prm.register.PortLoopback;
import org.hcaemu.prm.register.PortStatus;
import org.hcaemu.prm.register.Ppcnt;
import org.hcaemu.prm.register.Pplm;
import org.hcaemu.prm.register.Pplr;
import org.hcaemu.prm.register.Ptys;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.register.ResetState;
import org.hcaemu.prm.register.ResourceDump;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The registers of an operator's tools, and what each changes. */
class OperatorRegistersTest {
    private static final int LEVEL_3 = 8;
    private static final long SECOND = 1_000_000_000;

    private final ModelDevice device = new ModelDevice(AdapterConfig.defaults());
    private final Rig rig = new Rig(device, new Choices(List.of(new ScriptStep(1))));

    @BeforeEach
    void start() {
        rig.start();
    }

    private <T extends Flyweight<T>> T access(int way, int id, T register) {
        byte[] out = rig.firmware.run(
                new AccessRegisterIn().allocate().opMod(way).registerId(id),
                Flyweights.bytes(register),
                AccessRegisterOut.SIZE + register.size());
        return Flyweights.over(Arrays.copyOfRange(out, AccessRegisterOut.SIZE, out.length), register);
    }

    private <T extends Flyweight<T>> T read(int id, T register) {
        return access(RegisterAccess.READ, id, register);
    }

    private <T extends Flyweight<T>> T write(int id, T register) {
        return access(RegisterAccess.WRITE, id, register);
    }

    private static int refusal(Runnable command) {
        return Expect.refused("the access", command);
    }

    private ByteBuffer contents(RigRegion region, int bytes) {
        ByteBuffer all = ByteBuffer.allocate(bytes);
        IntStream.range(0, bytes).forEach(i -> all.put(i, device.read(region.physical(i), 1)));
        return all;
    }

    /** Sends a frame, and returns those that have left by the cable. */
    private List<byte[]> send(RigEthernet ethernet) {
        ethernet.sq(rig.cq()).run(RigEthernet.send(ethernet.frame(false, 7, 100), rig.region()));
        rig.settle();
        return device.takeFrames();
    }

    private List<Integer> portEvents() {
        return rig.events.drain().stream()
                .filter(event -> event.eventType() == EventType.PORT_CHANGE)
                .map(Eqe::eventSubType)
                .toList();
    }

    private List<Integer> resetSteps() {
        return rig.events.drain().stream()
                .filter(event -> event.eventType() == EventType.GENERAL_EVENT && event.eventSubType() == 8)
                .map(event -> event.reset().syncRstState())
                .toList();
    }

    @Test
    void theImageHasTheVersionOfTheInitSegment() {
        assertThat(read(RegisterId.MCAM, new Mcam().allocate()).accessRegCapMask(0) & 0xf)
                .as("MCQS and MCQI, but no flashing")
                .isEqualTo(3);
        assertThat(read(RegisterId.MCQS, new Mcqs().allocate()).identifier()).isEqualTo(1);
        assertThat(read(RegisterId.MCQI, new Mcqi().allocate().infoType(1).dataSize(0x7c))
                        .version())
                .isEqualTo(16 << 24 | 35 << 16 | 4030);
        assertThat(refusal(() -> write(RegisterId.MCQS, new Mcqs().allocate()))).isEqualTo(CommandStatus.BAD_PARAM_ERR);
    }

    @Test
    void theModuleHasRightChecksumsAndLeavesWithTheCarrier() {
        ByteBuffer memory = ByteBuffer.allocate(256);
        for (int at = 0; at < 256; at += 32) {
            byte[] register = Flyweights.bytes(read(
                    RegisterId.MCIA,
                    new Mcia()
                            .allocate()
                            .i2cDeviceAddress(0x50)
                            .deviceAddress(at)
                            .dataSize(32)));
            memory.put(at, register, Mcia.DATA_OFFSET, 32);
        }
        assertThat(memory.get(0)).isEqualTo((byte) 0x11);
        assertThat(memory.get(191))
                .isEqualTo((byte) IntStream.range(128, 191).map(memory::get).sum());
        assertThat(memory.get(223))
                .isEqualTo((byte) IntStream.range(192, 223).map(memory::get).sum());
        assertThat(read(
                                RegisterId.MCIA,
                                new Mcia()
                                        .allocate()
                                        .i2cDeviceAddress(0x50)
                                        .deviceAddress(250)
                                        .dataSize(8))
                        .status())
                .isEqualTo(ModuleStatus.I2C_ERROR);
        device.adapter().port().carrier(false);
        assertThat(read(
                                RegisterId.MCIA,
                                new Mcia().allocate().i2cDeviceAddress(0x50).dataSize(1))
                        .status())
                .isEqualTo(ModuleStatus.NOT_CONNECTED);
    }

    @Test
    void errorCorrectionFollowsTheSpeedAndTheDriversWish() {
        assertThat(read(RegisterId.PPLM, new Pplm().allocate()).fecModeActive()).isEqualTo(FecMode.REED_SOLOMON);
        assertThat(write(
                                RegisterId.PPLM,
                                new Pplm()
                                        .allocate()
                                        .fecOverrideAdmin100g(FecMode.NONE)
                                        .fecOverrideAdmin25g(FecMode.FIRECODE))
                        .fecModeActive())
                .isEqualTo(FecMode.NONE);
        assertThat(refusal(() -> write(RegisterId.PPLM, new Pplm().allocate().fecOverrideAdmin100g(FecMode.FIRECODE))))
                .isEqualTo(CommandStatus.BAD_PARAM_ERR);
        write(
                RegisterId.PTYS,
                new Ptys().allocate().protoMask(LinkProtocol.ETHERNET).ethProtoAdmin(LinkMode.CR_25G));
        assertThat(read(RegisterId.PPLM, new Pplm().allocate()).fecModeActive()).isEqualTo(FecMode.FIRECODE);
    }

    @Test
    void theBeaconCountsDown() {
        write(RegisterId.MLCR, new Mlcr().allocate().beaconDuration(5));
        device.pass(2 * SECOND);
        assertThat(read(RegisterId.MLCR, new Mlcr().allocate()).beaconRemain()).isEqualTo(3);
        device.pass(9 * SECOND);
        assertThat(read(RegisterId.MLCR, new Mlcr().allocate()).beaconRemain()).isZero();
    }

    @Test
    void loopbackNeedsNoCableAndGivesFramesBack() {
        RigEthernet ethernet = new RigEthernet(rig);
        device.adapter().port().carrier(false);
        write(RegisterId.PPLR, new Pplr().allocate().lbEn(PortLoopback.PHY_LOCAL));
        assertThat(portEvents()).containsExactly(PortChange.DOWN, PortChange.ACTIVE);
        device.adapter().port().carrier(true);
        device.frameIn(ethernet.frame(true, 7, 100));
        assertThat(receivedFrames()).isZero();
        assertThat(send(ethernet)).isEmpty();
        assertThat(receivedFrames()).isEqualTo(1);
        write(RegisterId.PPLR, new Pplr().allocate());
        assertThat(send(ethernet)).hasSize(1);
    }

    /** The second counter of IEEE 802.3's group. */
    private long receivedFrames() {
        return ByteBuffer.wrap(Flyweights.bytes(
                        read(RegisterId.PPCNT, new Ppcnt().allocate().localPort(1))))
                .getLong(0x10);
    }

    @Test
    void aVportThatIsDownPassesNothingThoughTheLinkStaysUp() {
        RigEthernet ethernet = new RigEthernet(rig);
        rig.firmware.run(new ModifyVportStateIn().allocate().adminState(0));
        assertThat(rig.firmware
                        .run(new QueryVportStateIn().allocate(), new QueryVportStateOut())
                        .state())
                .isZero();
        assertThat(read(RegisterId.PAOS, new Paos().allocate()).operStatus()).isEqualTo(PortStatus.UP);
        device.frameIn(ethernet.frame(true, 7, 100));
        assertThat(receivedFrames()).isZero();
        assertThat(send(ethernet)).isEmpty();
        rig.firmware.run(new ModifyVportStateIn().allocate().adminState(2));
        assertThat(send(ethernet)).hasSize(1);
        assertThat(portEvents()).containsExactly(PortChange.DOWN, PortChange.ACTIVE);
    }

    /** At 1 Gb/s, 0xffff quanta are 33.6 ms. */
    @Test
    void aPauseFrameStopsThePortOnlyIfItObeys() {
        RigEthernet ethernet = new RigEthernet(rig);
        byte[] pause =
                Arrays.copyOf(HexFormat.of().parseHex("0180c2000001" + "020000000009" + "8808" + "0001" + "ffff"), 60);
        write(
                RegisterId.PTYS,
                new Ptys().allocate().protoMask(LinkProtocol.ETHERNET).ethProtoAdmin(LinkMode.KX_1G));
        device.frameIn(pause);
        assertThat(send(ethernet)).hasSize(1);
        write(RegisterId.PFCC, new Pfcc().allocate().pprx(true));
        device.frameIn(pause);
        assertThat(send(ethernet)).isEmpty();
        device.pass(25_000_000);
        assertThat(device.takeFrames()).isEmpty();
        device.pass(9_000_000);
        assertThat(device.takeFrames()).hasSize(1);
    }

    @Test
    void aResetNeedsTheDriversConsentAndEndsInAFastTeardown() {
        Runnable ask = () ->
                write(RegisterId.MFRL, new Mfrl().allocate().resetLevel(LEVEL_3).pciSyncForFwUpdateStart(true));
        ask.run();
        assertThat(refusal(ask)).isEqualTo(CommandStatus.BAD_SYS_STATE_ERR);
        device.pass(61 * SECOND);
        assertThat(read(RegisterId.MFRL, new Mfrl().allocate()).resetState()).isEqualTo(ResetState.NEG_TIMEOUT);
        ask.run();
        write(RegisterId.MFRL, new Mfrl().allocate().resetLevel(LEVEL_3).pciSyncForFwUpdateResp(2));
        ask.run();
        write(RegisterId.MFRL, new Mfrl().allocate().resetLevel(LEVEL_3).pciSyncForFwUpdateResp(1));
        assertThat(resetSteps()).containsExactly(0, 2, 0, 2, 0, 1);

        rig.firmware.run(new TeardownHcaIn().allocate().profile(TeardownProfile.PREPARE_FAST_TEARDOWN));
        assertThat(device.adapter().liveObjects()).isNotEmpty();
        device.store(InitSegment.NIC_INTERFACE_OFFSET, new byte[] {0, 0, 1, 0});
        assertThat(device.adapter().liveObjects()).isEmpty();
    }

    @Test
    void aDumpInPartsHoldsWhatTheQueryAnswers() {
        RigRegion room = rig.region();
        int index = RigRegion.indexOf(rig.region().key);
        ResourceDump register = new ResourceDump()
                .allocate()
                .segmentType(DumpSegmentType.PRM_QUERY_MKEY)
                .index1(index)
                .mkey(room.key);
        int length = 0;
        do {
            register = write(
                    RegisterId.RESOURCE_DUMP,
                    register.address(room.address + length).dumpSize(100));
            length += register.dumpSize();
        } while (register.moreDump());
        byte[] query = rig.firmware.run(new QueryMkeyIn().allocate().mkeyIndex(index), new byte[0], QueryMkeyOut.SIZE);

        // The segments are: info of 16 bytes, command of 20, the object after a head of 16, and the end.
        ByteBuffer dump = contents(room, length);
        assertThat(Arrays.copyOfRange(dump.array(), 52, length - 4)).isEqualTo(query);
        assertThat(dump.getInt(length - 4)).isEqualTo(0x0001_fffb);

        write(
                RegisterId.RESOURCE_DUMP,
                register.index1(0xabcdef).address(room.address).dumpSize(1000));
        assertThat(contents(room, 40).getInt(36)).isEqualTo(0x000c_fffc);
        ResourceDump astray = register.mkey(room.key ^ 1);
        assertThat(refusal(() -> write(RegisterId.RESOURCE_DUMP, astray))).isEqualTo(CommandStatus.BAD_PARAM_ERR);
    }

    @Test
    void aCoreDumpTracesTheLiveObjects() {
        RigRegion buffer = rig.region();
        assertThat(refusal(() -> write(RegisterId.CORE_DUMP, new CoreDump().allocate())))
                .isEqualTo(CommandStatus.BAD_SYS_STATE_ERR);
        int base = write(RegisterId.MTRC_CAP, new MtrcCap().allocate().traceOwner(true))
                .stringDbBaseAddress();
        write(RegisterId.MTRC_CONF, new MtrcConf().allocate().traceMode(1).traceMkey(buffer.key));
        write(
                RegisterId.MTRC_CTRL,
                new MtrcCtrl().allocate().modifyFieldSelect(1).traceStatus(1).armEvent(true));
        write(RegisterId.CORE_DUMP, new CoreDump().allocate());

        ByteBuffer block = contents(buffer, 256);
        List<String> lines = new ArrayList<>();
        for (int at = 0; at < 240 && block.get(at + 1) != 0; at += 16) {
            byte[] strings = Flyweights.bytes(read(
                    RegisterId.MTRC_STDB,
                    new MtrcStdb()
                            .allocate()
                            .startOffset(block.getInt(at + 4) - base)
                            .readSize(64)));
            lines.add(new String(strings, 8, 64, StandardCharsets.US_ASCII)
                    .trim()
                    .replace("%u", "" + block.getInt(at + 12)));
        }
        assertThat(lines).contains("firmware 16.35.4030, up for 0 s", "EQ: 2");
        assertThat(block.get(249)).as("the event that ends a block").isEqualTo((byte) 0xff);
        assertThat(rig.events.drain()).anyMatch(event -> event.eventType() == EventType.DEVICE_TRACER);
    }
}
