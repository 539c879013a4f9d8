/**
 * {@code hcaemu guest}: boots Linux guests in QEMU on one {@code hcaemu serve}, and runs a command in them.
 * The shell scripts that fetch packages and run inside a guest are in {@code bin/guest.d}, and travel in the jar.
 */
@Internal
@NullMarked
package org.hcaemu.cli.guest;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
