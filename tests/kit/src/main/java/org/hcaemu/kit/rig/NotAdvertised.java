package org.hcaemu.kit.rig;

/** A rule needs a capability that the device does not advertise, and is skipped. */
public final class NotAdvertised extends RuntimeException {
    public NotAdvertised(String capability) {
        super("the device does not advertise " + capability);
    }
}
