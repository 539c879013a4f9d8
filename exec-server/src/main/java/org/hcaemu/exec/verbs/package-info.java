/**
 * The device {@code /dev/infiniband/uverbsN}: what Linux's {@code ib_uverbs} and {@code mlx5_ib} do for a process.
 * Each kind of object has a class, which adds its methods to {@link org.hcaemu.exec.verbs.Methods}.
 * The structures are those of the kernel's headers {@code rdma/ib_user_*.h} and {@code rdma/mlx5*.h}, read in order.
 */
@Internal
@NullMarked
package org.hcaemu.exec.verbs;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
