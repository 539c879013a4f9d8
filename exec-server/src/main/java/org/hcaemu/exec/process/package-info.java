/**
 * The processes that use the adapters, as a kernel sees them: their calls, their open files and their memory.
 * An adapter reaches that memory through an {@link org.hcaemu.exec.process.Iommu}, and only where it has been mapped.
 * Nothing here knows of verbs.
 */
@Internal
@NullMarked
package org.hcaemu.exec.process;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
