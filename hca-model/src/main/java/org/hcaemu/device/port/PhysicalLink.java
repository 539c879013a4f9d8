package org.hcaemu.device.port;

import java.util.List;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.register.LinkMode;
import org.hcaemu.prm.register.LinkProtocol;
import org.hcaemu.prm.register.LinkTrouble;
import org.hcaemu.prm.register.NegotiationStatus;
import org.hcaemu.prm.register.Paos;
import org.hcaemu.prm.register.Pddr;
import org.hcaemu.prm.register.Pfcc;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.PortStatus;
import org.hcaemu.prm.register.Ptys;

/** The link, as the registers PAOS, PTYS, PMTU, PFCC and PDDR show and set it. An Ethernet one starts enabled. */
final class PhysicalLink {
    static final int DEFAULT_MTU = 1522;
    static final int LEAST_MTU = 64;

    private static final int TROUBLESHOOTING_PAGE = 1;
    private static final int BITS_OF_A_QUANTUM = 512;

    /** A {@link LinkMode} and its rate in units of 100 Mb/s. */
    record Mode(int bit, int rate) {}

    private static final List<Mode> FASTEST_FIRST = List.of(
            new Mode(LinkMode.CR4_100G, 1000),
            new Mode(LinkMode.CR2_50G, 500),
            new Mode(LinkMode.CR4_40G, 400),
            new Mode(LinkMode.CR_25G, 250),
            new Mode(LinkMode.CR_10G, 100),
            new Mode(LinkMode.KX_1G, 10));
    private static final int ALL_MODES =
            FASTEST_FIRST.stream().mapToInt(Mode::bit).sum();

    private final Port port;
    private final PortCounters counters;
    private boolean enabled;
    private boolean up;
    private boolean vportEnabled = true;
    private int mtu;
    private int allowedModes = ALL_MODES;
    private boolean negotiates = true;
    private boolean wantsToSendPause;
    private boolean wantsToObeyPause;

    PhysicalLink(Port port, PortCounters counters) {
        this.port = port;
        this.counters = counters;
        enabled = port.layer == LinkLayer.ETHERNET;
        up = enabled && port.hasCarrier();
        mtu = enabled ? DEFAULT_MTU : Port.MAX_MTU;
    }

    /** Whether the function's traffic passes. */
    boolean isUp() {
        return up && vportEnabled;
    }

    boolean hasSignal() {
        return up;
    }

    Mode mode() {
        return FASTEST_FIRST.stream()
                .filter(mode -> (mode.bit() & allowedModes) != 0)
                .findFirst()
                .orElseThrow();
    }

    boolean obeysPause() {
        return wantsToObeyPause;
    }

    /** How long a pause frame asks the port to wait, rounded up. */
    long nanosOfPause(int quanta) {
        return -Math.floorDiv(-10L * quanta * BITS_OF_A_QUANTUM, mode().rate());
    }

    /** Cuts the function off from a link that stays as it is, or joins it again. */
    void enableVport(boolean on) {
        boolean changes = up && on != vportEnabled;
        vportEnabled = on;
        if (changes) {
            port.linkChanged();
        }
    }

    int mtu() {
        return mtu;
    }

    boolean isEnabled() {
        return enabled;
    }

    void enable(boolean on) {
        enabled = on;
        port.signal();
        update();
    }

    /** Raises an event if the link has come up or gone down. */
    void update() {
        if (up != (enabled && (port.hasCarrier() || port.loopsBack()))) {
            up = !up;
            counters.linkDowns += up ? 0 : 1;
            if (vportEnabled) {
                port.linkChanged();
            }
        }
    }

    void access(Paos register, boolean write) {
        Registers.requirePort(register.localPort());
        CommandFailure.refuseIf(write && register.ee(), "changing the events of PAOS");
        if (write && register.ase()) {
            CommandFailure.requireRange("admin_status", register.adminStatus(), PortStatus.UP, PortStatus.DOWN);
            enable(register.adminStatus() == PortStatus.UP);
        }
        register.adminStatus(enabled ? PortStatus.UP : PortStatus.DOWN)
                .operStatus(up ? PortStatus.UP : PortStatus.DOWN);
    }

    void access(Pmtu register, boolean write) {
        Registers.requirePort(register.localPort());
        if (write) {
            CommandFailure.requireRange("admin_mtu", register.adminMtu(), LEAST_MTU, Port.MAX_MTU);
            mtu = register.adminMtu();
        }
        register.maxMtu(Port.MAX_MTU).adminMtu(mtu).operMtu(mtu);
    }

    /** The other end offers every mode, so the link takes the fastest that the driver allows. */
    void access(Ptys register, boolean write) {
        Registers.requirePort(register.localPort());
        CommandFailure.refuseIf(register.protoMask() != LinkProtocol.ETHERNET, "a proto_mask other than Ethernet's");
        if (write) {
            CommandFailure.refuseIf(register.extEthProtoAdmin() != 0, "ext_eth_proto_admin");
            CommandFailure.refuseIf((register.ethProtoAdmin() & ALL_MODES) == 0, "every mode in eth_proto_admin");
            allowedModes = register.ethProtoAdmin() & ALL_MODES;
            negotiates = !register.anDisableAdmin();
        }
        register.clear()
                .localPort(Port.NUMBER)
                .protoMask(LinkProtocol.ETHERNET)
                .anDisableCap(true)
                .anDisableAdmin(!negotiates)
                .anStatus(NegotiationStatus.LINK_DOWN)
                .ethProtoCapability(ALL_MODES)
                .ethProtoAdmin(allowedModes);
        if (up) {
            Mode mode = mode();
            register.anStatus(negotiates ? NegotiationStatus.COMPLETE : NegotiationStatus.UNAVAILABLE)
                    .ethProtoOper(mode.bit())
                    .dataRateOper(mode.rate())
                    .ethProtoLpAdvertise(ALL_MODES);
        }
    }

    /** What the driver wishes is in force at once. The port never runs out of buffers, so it never sends a pause. */
    void access(Pfcc register, boolean write) {
        Registers.requirePort(register.localPort());
        if (write) {
            CommandFailure.refuseIf(register.pfctx() != 0 || register.pfcrx() != 0, "priority flow control");
            wantsToSendPause = register.pptxMaskN() ? wantsToSendPause : register.pptx();
            wantsToObeyPause = register.pprxMaskN() ? wantsToObeyPause : register.pprx();
        }
        register.clear()
                .localPort(Port.NUMBER)
                .pptx(wantsToSendPause)
                .pprx(wantsToObeyPause)
                .aptx(up && wantsToSendPause)
                .aprx(up && wantsToObeyPause);
    }

    void access(Pddr register, boolean write) {
        Registers.requirePort(register.localPort());
        CommandFailure.refuseIf(write, "writing PDDR");
        CommandFailure.requireRange("page_select", register.pageSelect(), TROUBLESHOOTING_PAGE, TROUBLESHOOTING_PAGE);
        int trouble = enabled ? LinkTrouble.CABLE_UNPLUGGED : LinkTrouble.CLOSED_BY_COMMAND;
        register.monitorOpcode(up ? LinkTrouble.NONE : trouble);
    }
}
