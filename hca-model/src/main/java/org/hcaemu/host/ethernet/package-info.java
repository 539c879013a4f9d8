/**
 * Raw Ethernet on the bundled driver: send and receive queues, offloads, RSS and flow steering.
 * Start at {@link org.hcaemu.host.ethernet.Nic}. Each queue owns its CQ and its buffers, and frames are byte arrays.
 * Nothing here is thread-safe, and time passes only in the calls that wait.
 */
@NullMarked
package org.hcaemu.host.ethernet;

import org.jspecify.annotations.NullMarked;
