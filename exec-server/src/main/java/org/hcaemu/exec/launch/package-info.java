/**
 * Starts a command under the preloaded library, and sees to it that nothing of it is left.
 * The C sources lie beside these classes, and are compiled into the user's cache when they are first needed.
 * So the build needs only a JDK.
 */
@Internal
@NullMarked
package org.hcaemu.exec.launch;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
