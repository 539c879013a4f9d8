/**
 * The host's side of the bus: a driver, the verbs, and the services above them.
 * Everything here reaches the adapter by MMIO and DMA alone, through a {@link org.hcaemu.bus.Bus}.
 * This package has the errors that those layers share.
 */
@NullMarked
package org.hcaemu.host;

import org.jspecify.annotations.NullMarked;
