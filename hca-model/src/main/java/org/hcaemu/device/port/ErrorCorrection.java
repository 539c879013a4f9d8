package org.hcaemu.device.port;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.register.FecMode;
import org.hcaemu.prm.register.LinkMode;
import org.hcaemu.prm.register.Pplm;

/** PPLM: the forward error correction that the driver asks for at each speed. The other end follows. */
final class ErrorCorrection {
    private static final int OF_FOUR_FAST_LANES = FecMode.NONE | FecMode.REED_SOLOMON;
    private static final int OF_FAST_LANES = FecMode.NONE | FecMode.FIRECODE | FecMode.REED_SOLOMON;
    private static final int OF_SLOW_LANES = FecMode.NONE | FecMode.FIRECODE;

    private final PhysicalLink link;
    private int at100;
    private int at50;
    private int at25;
    private int at10Or40;

    ErrorCorrection(PhysicalLink link) {
        this.link = link;
    }

    void access(Pplm register, boolean write) {
        Registers.requirePort(register.localPort());
        if (write) {
            require("100 Gb/s", register.fecOverrideAdmin100g(), OF_FOUR_FAST_LANES);
            require("50 Gb/s", register.fecOverrideAdmin50g(), OF_FAST_LANES);
            require("25 Gb/s", register.fecOverrideAdmin25g(), OF_FAST_LANES);
            require("10 and 40 Gb/s", register.fecOverrideAdmin10g40g(), OF_SLOW_LANES);
            at100 = register.fecOverrideAdmin100g();
            at50 = register.fecOverrideAdmin50g();
            at25 = register.fecOverrideAdmin25g();
            at10Or40 = register.fecOverrideAdmin10g40g();
        }
        register.clear()
                .localPort(Port.NUMBER)
                .fecModeActive(link.hasSignal() ? active() : 0)
                .fecOverrideCap100g(OF_FOUR_FAST_LANES)
                .fecOverrideAdmin100g(at100)
                .fecOverrideCap50g(OF_FAST_LANES)
                .fecOverrideAdmin50g(at50)
                .fecOverrideCap25g(OF_FAST_LANES)
                .fecOverrideAdmin25g(at25)
                .fecOverrideCap10g40g(OF_SLOW_LANES)
                .fecOverrideAdmin10g40g(at10Or40);
    }

    private int active() {
        return switch (link.mode().bit()) {
            case LinkMode.CR4_100G -> at100 == 0 ? FecMode.REED_SOLOMON : at100;
            case LinkMode.CR2_50G -> at50 == 0 ? FecMode.REED_SOLOMON : at50;
            case LinkMode.CR_25G -> at25 == 0 ? FecMode.REED_SOLOMON : at25;
            case LinkMode.CR4_40G, LinkMode.CR_10G -> at10Or40 == 0 ? FecMode.NONE : at10Or40;
            default -> FecMode.NONE;
        };
    }

    private static void require(String speed, int wanted, int possible) {
        if (Integer.bitCount(wanted) > 1 || (wanted & ~possible) != 0) {
            throw CommandFailure.badParameter(
                    "FEC mode 0x%x is not one of 0x%x, which %s has", wanted, possible, speed);
        }
    }
}
