/**
 * Wires hosts, their adapters and a fabric together, on one thread and one virtual clock.
 * It is the way in for tests, for the command line and for library users.
 * The same calls with the same seed give the same bytes, run after run.
 */
@NullMarked
package org.hcaemu.testbed;

import org.jspecify.annotations.NullMarked;
