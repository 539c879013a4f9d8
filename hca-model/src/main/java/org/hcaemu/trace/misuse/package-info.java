/**
 * Rules that name a driver's mistakes, where hardware is silent or cryptic.
 * They watch the trace and read host memory, and change nothing.
 * A correct driver gets no finding at all.
 */
@NullMarked
package org.hcaemu.trace.misuse;

import org.jspecify.annotations.NullMarked;
