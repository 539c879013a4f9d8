package org.hcaemu.kit.rig;

import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import org.hcaemu.bus.Wrapping;

/** Reads a script for a rule: a sequence of steps, each with as many choices as the rule asks for. */
public final class Choices {
    private final Iterator<ScriptStep> rest;
    private ScriptStep current;

    public Choices(Iterable<ScriptStep> script) {
        rest = script.iterator();
        current = rest.next().rewind();
    }

    /** Moves to the next step, if there is one. */
    public boolean step() {
        boolean more = rest.hasNext();
        if (more) {
            current = rest.next().rewind();
        }
        return more;
    }

    /** Both ends are included. */
    public int from(int least, int most) {
        return least + current.draw(most - least + 1);
    }

    public boolean flag() {
        return oneIn(2);
    }

    public boolean oneIn(int odds) {
        return current.draw(odds) == odds - 1;
    }

    public int of(int... values) {
        return values[current.draw(values.length)];
    }

    public <T> T of(List<T> values) {
        return values.get(current.draw(values.size()));
    }

    public long bits() {
        return content().nextLong();
    }

    public byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        content().nextBytes(bytes);
        return bytes;
    }

    /** Often close below the wrap. */
    public int psn() {
        return flag() ? Wrapping.to24(-from(1, 8)) : from(0, Wrapping.to24(-1));
    }

    /** A message's length: short, close to a multiple of the MTU, or any. */
    public int length(int mtu, int most) {
        return Math.min(
                most,
                switch (from(0, 3)) {
                    case 0 -> from(0, 3);
                    case 1 -> from(1, 100);
                    case 2 -> from(1, 3) * mtu + of(0, 0, 1, -1);
                    default -> from(1, 4 * mtu);
                });
    }

    private SplittableRandom content() {
        return new SplittableRandom(current.draw(1 << 20));
    }
}
