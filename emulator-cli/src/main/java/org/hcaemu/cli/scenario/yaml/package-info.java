/**
 * YAML as people write it, read into nodes that know their line.
 * Keys and words match in any letter case, and numbers take units.
 * Whatever is wrong becomes a message with the place, the cause and the nearest valid word.
 */
@Internal
@NullMarked
package org.hcaemu.cli.scenario.yaml;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
