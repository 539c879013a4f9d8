/**
 * The {@code hcaemu} command: one package for each subcommand.
 * Exit status 0 is success, 1 a run that found something, and 2 bad usage or input.
 * The command line is the interface; these classes are not.
 */
@Internal
@NullMarked
package org.hcaemu.cli;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
