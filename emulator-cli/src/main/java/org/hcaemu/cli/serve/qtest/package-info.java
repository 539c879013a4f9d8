/**
 * Lets a driver in any language use the adapter, in the line protocol of QEMU's qtest.
 * The adapter runs until it is idle before each reply, and time moves only when the driver says so.
 * docs/qtest.md is the protocol's reference.
 */
@Internal
@NullMarked
package org.hcaemu.cli.serve.qtest;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
