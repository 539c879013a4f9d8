/**
 * {@code hcaemu run}: runs a scenario, and shows what happens as a timeline or as JSON.
 * The options that observe a run are shared with {@code hcaemu serve}.
 * The format itself is read by the scenario package.
 */
@Internal
@NullMarked
package org.hcaemu.cli.run;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
