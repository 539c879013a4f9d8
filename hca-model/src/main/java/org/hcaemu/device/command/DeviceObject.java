package org.hcaemu.device.command;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Something that a command creates and numbers. It can't be destroyed while another object holds it. */
public class DeviceObject {
    private static final DeviceObject[] NOTHING = {};

    int number;
    int uid;
    int references;

    /** How many consecutive numbers it takes. */
    int span = 1;

    long charged;
    DeviceObject[] held = NOTHING;

    /** Valid once the object is in its table. */
    public final int number() {
        return number;
    }

    /** Makes this a part of another object, which is known by that one's number and is in no table itself. */
    public final void takeNumberOf(DeviceObject whole) {
        number = whole.number;
    }

    /** Keeps another object alive until this one is destroyed. Call it only once this one is in its table. */
    public final void hold(@Nullable DeviceObject other) {
        if (other != null) {
            other.references++;
            held = Arrays.copyOf(held, held.length + 1);
            held[held.length - 1] = other;
        }
    }

    /** Holds another object in place of one that is held. */
    public final void holdInstead(DeviceObject old, DeviceObject replacement) {
        for (int i = 0; i < held.length; i++) {
            if (held[i] == old) {
                old.references--;
                replacement.references++;
                held[i] = replacement;
                return;
            }
        }
        throw new IllegalStateException("the object to let go of is not held");
    }

    /** Counts a user that is not an object, or that comes and goes. */
    public final void retain() {
        references++;
    }

    public final void release() {
        references--;
    }
}
