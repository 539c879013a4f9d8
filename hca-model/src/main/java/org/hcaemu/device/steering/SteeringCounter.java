package org.hcaemu.device.steering;

import org.hcaemu.device.command.DeviceObject;

/** Counts the frames that match the entries that name it. */
final class SteeringCounter extends DeviceObject {
    long packets;
    long octets;
}
