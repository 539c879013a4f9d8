/**
 * The declarations and steps of scenarios: one class for each family. A family checks its keys, and returns an action
 * that holds no YAML. To add one, list it in {@code Families} and describe it in docs/scenarios.md.
 */
@Internal
@NullMarked
package org.hcaemu.cli.scenario.steps;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
