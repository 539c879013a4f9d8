/**
 * What the qtest and vfio-user ports share. Each listens on a Unix socket, and takes runs of bytes for the BAR. Nothing
 * here knows either protocol.
 */
@Internal
@NullMarked
package org.hcaemu.cli.serve.port;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
