/**
 * What travels between ports: Ethernet frames, and the RoCE packets in them.
 * In process a RoCE packet is its header's fields and a view of its payload.
 * Its bytes and ICRC are made only when it leaves the process or is captured.
 */
@Internal
@NullMarked
package org.hcaemu.wire;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
