/**
 * What steps the device: a queue of tasks, a heap of timers, and its way to host memory.
 * A task does a bounded piece of work, and wakes itself if more is left.
 * Nothing here allocates once it is warm.
 */
@Internal
@NullMarked
package org.hcaemu.device.engine;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
