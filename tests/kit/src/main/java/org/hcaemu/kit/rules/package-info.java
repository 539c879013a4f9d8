/**
 * The catalogue: what any correct device does, a class for each chapter and a method for each rule.
 * A rule sets objects up, then takes the steps of a generated script, and holds the device to a few lines of model.
 * It leaves open whatever its evidence leaves open.
 */
@Internal
@NullMarked
package org.hcaemu.kit.rules;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
