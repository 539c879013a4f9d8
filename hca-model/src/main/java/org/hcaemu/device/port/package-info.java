/**
 * The Ethernet port: its connector, the function's vport, and the RoCE address table.
 * All traffic passes here, and is sorted into RoCE packets and plain frames.
 * What the function sends to itself comes back without touching the cable.
 */
@Internal
@NullMarked
package org.hcaemu.device.port;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
