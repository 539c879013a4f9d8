/**
 * The kit's own small driver: rings, keys, commands and a peer on the wire, with every field within a rule's reach.
 * It shares only the layouts and the frame codec with the model, and checks all that it reads.
 * Each choice that a driver is free to make comes from the property's script.
 */
@Internal
@NullMarked
package org.hcaemu.kit.rig;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
