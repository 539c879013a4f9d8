/**
 * What the server needs of Linux and the JDK lacks: system calls, their errors, and C structures. It calls the C
 * library through JNA, on 64-bit little-endian machines. Nothing here knows of RDMA.
 */
@Internal
@NullMarked
package org.hcaemu.exec.os;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
