/**
 * The command interface: the queue and its mailboxes, the table of commands, and the function's life.
 * A handler checks everything before it changes anything, and refuses by throwing a {@code CommandFailure}.
 * Objects that commands create live in tables that number them and count their references.
 */
@Internal
@NullMarked
package org.hcaemu.device.command;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
