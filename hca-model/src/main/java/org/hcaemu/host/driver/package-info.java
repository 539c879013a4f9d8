/**
 * The bundled driver: bring-up and teardown, the command queue, EQs and interrupts, UARs and work queues.
 * It follows the order and the habits of Linux's mlx5 driver, and knows the device by its bus alone.
 * The verbs are built on it.
 */
@Internal
@NullMarked
package org.hcaemu.host.driver;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
