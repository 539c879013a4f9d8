/**
 * Typed events that tell what adapters, fabric and services do.
 * Listeners subscribe to topics; a topic that nobody wants costs one test of a bit.
 * Events are immutable, so a listener may keep them.
 */
@NullMarked
package org.hcaemu.trace;

import org.jspecify.annotations.NullMarked;
