package org.hcaemu.device.fields;

import java.util.Arrays;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.ScriptStep;

/** The model, with a hash of all that it writes to memory. */
final class Probed extends ModelDevice {
    /** The rig's buffers lie from here on. Below are its commands, whose signatures depend on their input. */
    private static final long PAST_COMMANDS = 1L << Integer.SIZE;

    private long written;

    private Probed(LinkLayer link) {
        super(AdapterConfig.defaults().withLink(link));
    }

    /** A function that has been enabled, and whose rig makes the same choices each time. */
    static Rig rig(LinkLayer link) {
        return new Rig(new Probed(link), new Choices(List.of(new ScriptStep(1))));
    }

    static Probed of(Rig rig) {
        return (Probed) rig.device;
    }

    /** A hash of what has been written to memory and sent. */
    long output() {
        return takeFrames().stream().mapToLong(Arrays::hashCode).reduce(written, Fingerprint::mix);
    }

    @Override
    protected Memory dma(Memory ram) {
        return new Memory() {
            @Override
            public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
                return ram.read(address, to, offset, length);
            }

            @Override
            public boolean write(long address, DirectBuffer from, int offset, int length) {
                if (address >= PAST_COMMANDS) {
                    written = Fingerprint.mix(
                            Fingerprint.mix(written, address), Arrays.hashCode(Flyweights.bytes(from, offset, length)));
                }
                return ram.write(address, from, offset, length);
            }

            @Override
            public boolean view(long address, int length, DirectBuffer view) {
                return ram.view(address, length, view);
            }
        };
    }
}
