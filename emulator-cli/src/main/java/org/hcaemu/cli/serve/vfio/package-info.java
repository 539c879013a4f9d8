/**
 * Presents PCI functions to a virtual machine monitor in the vfio-user protocol.
 * Guest memory and interrupts arrive as file descriptors, which the JDK can't receive, so the sockets are libc's.
 * One thread answers every client and steps every device.
 */
@Internal
@NullMarked
package org.hcaemu.cli.serve.vfio;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
