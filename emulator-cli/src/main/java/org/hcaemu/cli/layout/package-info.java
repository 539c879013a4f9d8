/**
 * {@code hcaemu layout}: the PRM's structures as diagrams, tables, JSON, C headers and an atlas.
 * Everything here walks the descriptors that the schema generates.
 * Other subcommands find a structure by a user's word through {@link org.hcaemu.cli.layout.LayoutNames}.
 */
@Internal
@NullMarked
package org.hcaemu.cli.layout;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
