/**
 * All that a host and its adapter share: memory, MMIO, interrupts and time.
 * The bus is the only door to the device; the bundled driver uses it exactly as Linux would.
 * Nothing here is thread-safe: one thread steps everything.
 */
@NullMarked
package org.hcaemu.bus;

import org.jspecify.annotations.NullMarked;
