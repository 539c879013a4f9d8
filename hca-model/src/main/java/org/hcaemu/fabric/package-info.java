/**
 * The network between adapters: a learning switch, and a link to each port.
 * Links have rate and delay in virtual time, and take seeded or aimed faults.
 * A link with none of these hands packets straight through.
 */
@NullMarked
package org.hcaemu.fabric;

import org.jspecify.annotations.NullMarked;
