package org.hcaemu.kit.rig;

/** The device has done what a rule forbids. */
public class Violation extends RuntimeException {
    public Violation(String message) {
        super(message);
    }
}
