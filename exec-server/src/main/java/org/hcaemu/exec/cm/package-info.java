/**
 * The device {@code /dev/infiniband/rdma_cm}: what Linux's {@code rdma_ucm}, {@code rdma_cm} and {@code ib_cm} do.
 * Its messages travel between QP1s, so they meet the fabric's faults, and reach peers outside the server.
 * The structures are those of the kernel's header {@code rdma/rdma_user_cm.h}, read in order.
 */
@Internal
@NullMarked
package org.hcaemu.exec.cm;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
