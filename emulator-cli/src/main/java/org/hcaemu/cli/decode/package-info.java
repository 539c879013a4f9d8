/**
 * {@code hcaemu decode} and {@code encode}: from whatever a person pastes to structures, causes and checks, and back.
 * Lines become rows of hex, rows become dumps, and a dump is recognised by its shape, not by the words around it.
 * Input is streamed, and whatever waits for later lines is bounded.
 */
@Internal
@NullMarked
package org.hcaemu.cli.decode;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
