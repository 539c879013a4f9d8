/**
 * Memory keys: their contexts and translations, the checks on each access, and UMR.
 * All payload moves through {@code KeyedMemory}, a scatter list at a time.
 * Rings are not under keys; they lie in page lists or in UMEMs.
 */
@Internal
@NullMarked
package org.hcaemu.device.memory;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
