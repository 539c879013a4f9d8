/**
 * The adapter as a PCI function with an Ethernet port.
 * It is a set of state machines that one thread steps, with an injected clock and seed.
 * Whatever a driver writes is untrusted: it gets the hardware's error, never an exception.
 */
@NullMarked
package org.hcaemu.device;

import org.jspecify.annotations.NullMarked;
