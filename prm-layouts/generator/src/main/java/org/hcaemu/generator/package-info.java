/**
 * Reads the layout schema and writes a flyweight and a descriptor for each structure.
 * The schema's notation is described in {@code docs/layouts.md}.
 * Only the build runs this code.
 */
@Internal
@NullMarked
package org.hcaemu.generator;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
