/**
 * Breaks and inspects the adapters of a running {@code serve} or {@code exec}, with steps in a scenario's words.
 * Requests arrive on threads of their own, and are carried out by the thread that steps the adapters.
 * The package also holds the client, {@code hcaemu control}.
 */
@Internal
@NullMarked
package org.hcaemu.cli.control;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
