/**
 * {@code hcaemu serve}: offers adapters to a driver in another process.
 * Over qtest, time is virtual and the driver moves it; over vfio-user, it is the wall clock's.
 * This package holds the command and what the two ports share.
 */
@Internal
@NullMarked
package org.hcaemu.cli.serve;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
