/**
 * Throws seeded, hostile input at the built-in model: MMIO, commands, WQEs, doorbell records and frames.
 * The model must not throw, hang, reach memory that it was not given, or stop serving a QP that is left alone.
 * Most input is valid but for one field, so that it gets past the first check.
 */
@Internal
@NullMarked
package org.hcaemu.kit.storm;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
