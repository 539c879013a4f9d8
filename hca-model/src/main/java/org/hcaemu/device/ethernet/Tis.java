package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.prm.ethernet.TisContext;

/** A transport interface send: the transport domain that an SQ's frames come from. */
final class Tis extends DeviceObject {
    final TisContext context = new TisContext().allocate();
}
