/**
 * What the server's drivers share of one adapter, as Linux's share {@code mlx5_core}: commands, events and addresses.
 * It reaches the adapter by the bus alone. It also carries doorbells there from the pages that processes have mapped.
 */
@Internal
@NullMarked
package org.hcaemu.exec.card;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
