/**
 * {@code hcaemu exec}: runs a command whose processes see the adapters. This package has the options and the reports.
 * The server itself is {@link org.hcaemu.exec.ExecServer}.
 */
@Internal
@NullMarked
package org.hcaemu.cli.exec;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
