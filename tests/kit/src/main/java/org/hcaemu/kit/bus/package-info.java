/**
 * The device under test, as the kit sees it: RAM, a BAR, a clock, interrupts and frames.
 * It is the built-in model in this process, or any program that speaks the qtest protocol.
 * A transcript of these calls is a scenario that {@code hcaemu run} replays.
 */
@Internal
@NullMarked
package org.hcaemu.kit.bus;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
