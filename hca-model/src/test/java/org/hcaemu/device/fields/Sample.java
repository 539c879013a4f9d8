package org.hcaemu.device.fields;

import java.util.List;
import java.util.function.Function;
import org.hcaemu.prm.Structure;

/**
 * A command or WQE that works, on a device that has been made ready for it and has not been given it yet.
 *
 * @param name what the names of its fields start with; a field passes if it does in any sample of this name
 * @param parts the structures that lie in its bytes
 * @param giving hands the bytes, or a changed copy, to the device, and returns what that answers
 */
record Sample(String name, byte[] bytes, List<Part> parts, Function<byte[], Answer> giving) {
    record Part(String prefix, Structure structure, int offset) {}

    /**
     * What the device has made of some bytes.
     *
     * @param refused a command has failed, and so has changed nothing
     * @param acted a hash of all that the device has written and sent, and of its state apart from stored contexts
     * @param stored a hash of the contexts that it has stored
     */
    record Answer(boolean refused, long acted, long stored) {
        static final Answer REFUSED = new Answer(true, 0, 0);
    }
}
