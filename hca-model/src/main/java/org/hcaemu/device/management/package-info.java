/**
 * The registers that an operator's tools use: the firmware's version, reset and tracer, dumps of objects, and the
 * port's module and light. None of them is on the data path.
 */
@Internal
@NullMarked
package org.hcaemu.device.management;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
