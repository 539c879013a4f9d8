/**
 * The adapter as PCI sees it: configuration space, the MSI-X table, and the init segment at the start of BAR 0.
 * The identity and the order of capabilities are those of a real ConnectX-5.
 * PCI's own registers are little-endian, and are not PRM layouts.
 */
@Internal
@NullMarked
package org.hcaemu.device.pci;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
