/**
 * The verbs: protection domains, memory regions, CQs and QPs, as {@link AutoCloseable} objects.
 * Start at {@link org.hcaemu.host.verbs.RdmaDevice}. Posting and polling allocate nothing.
 * Nothing here is thread-safe, and time passes only in the calls that wait.
 */
@NullMarked
package org.hcaemu.host.verbs;

import org.jspecify.annotations.NullMarked;
