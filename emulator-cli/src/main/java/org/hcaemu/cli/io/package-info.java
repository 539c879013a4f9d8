/**
 * What every subcommand shares in dealing with its user: texts, files and messages.
 * Bad input ends a command with one message that names the cause, and with its exit status.
 * Nothing here knows a subcommand.
 */
@Internal
@NullMarked
package org.hcaemu.cli.io;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
