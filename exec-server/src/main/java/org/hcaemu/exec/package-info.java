/**
 * The server of {@code hcaemu exec}: adapters by the wall clock, and the kernel's part of RDMA for real processes.
 * {@link org.hcaemu.exec.ExecServer} is the way in. Only {@link org.hcaemu.exec.Wiring} knows the adapters as anything
 * but a bus.
 */
@Internal
@NullMarked
package org.hcaemu.exec;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
