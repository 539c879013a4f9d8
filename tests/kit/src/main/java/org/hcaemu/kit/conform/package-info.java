/**
 * The command {@code hcaemu conform}: runs the catalogue's properties, shrinks what fails, and reports. Its reports are
 * text, JSON, JUnit XML, and a scenario for each failure. It also writes the catalogue's page of the documentation.
 */
@Internal
@NullMarked
package org.hcaemu.kit.conform;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
