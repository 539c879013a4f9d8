/**
 * Reads a scenario, checks all of it, and then runs it on a testbed.
 * This package knows hosts, names and values; each family of declarations and steps is a class in {@code steps}.
 * Checking turns every declaration and step into an action, so running reads no YAML.
 */
@Internal
@NullMarked
package org.hcaemu.cli.scenario;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
