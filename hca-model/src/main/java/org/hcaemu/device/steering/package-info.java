/**
 * Flow tables, which decide where each frame goes.
 * A table is a list of groups; a group has one mask, and finds its entries by hashing the masked fields.
 * An entry counts, drops, tags, and forwards to TIRs or to a table of a higher level.
 */
@Internal
@NullMarked
package org.hcaemu.device.steering;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
