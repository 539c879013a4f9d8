package org.hcaemu.device.memory;

import org.hcaemu.device.command.DeviceObject;

/** A protection signature value: the tags of a domain whose format does not bring its own. */
final class Psv extends DeviceObject {
    final int pd;
    int appTag;
    int refTag;

    Psv(int pd) {
        this.pd = pd;
    }
}
