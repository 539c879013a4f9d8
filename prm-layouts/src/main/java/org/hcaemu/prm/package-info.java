/**
 * The structures of the programmer's manual (PRM), generated from the schema in {@code src/main/schema}.
 * Each has a flyweight in its topic's package, for code that knows what it reads,
 * and a {@link org.hcaemu.prm.Structure} descriptor, for code that walks any structure.
 */
@NullMarked
package org.hcaemu.prm;

import org.jspecify.annotations.NullMarked;
