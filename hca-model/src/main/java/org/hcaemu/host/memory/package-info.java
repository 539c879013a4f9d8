/**
 * A host's memory as its programs see it: buffers that are contiguous in host addresses,
 * and scattered over the device's address space in pages of 4 KiB or 2 MiB.
 * Queues and doorbell records take their memory from here too.
 */
@NullMarked
package org.hcaemu.host.memory;

import org.jspecify.annotations.NullMarked;
