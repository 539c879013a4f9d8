/**
 * Files, numbers and terminals, as the library, the command and the kit all deal with them.
 * A file is replaced whole or not at all, and only by one of its own kind.
 * Nothing here knows the adapter.
 */
@Internal
@NullMarked
package org.hcaemu.io;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
