/**
 * InfiniBand's management, as far as adapters and switches have it in common.
 * A node's agent answers the management datagrams (MADs) that read and set its ports.
 * The manager that sends them is a program, or the small one in {@code fabric}.
 */
@Internal
@NullMarked
package org.hcaemu.subnet;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
