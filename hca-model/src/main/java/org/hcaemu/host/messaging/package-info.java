/**
 * Messages that may arrive before their receives are posted: bounce buffers, an unexpected queue, credits,
 * and RDMA READs for large ones. Endpoints work in their CQs' event handlers, so they progress while any host waits.
 * Start at {@link org.hcaemu.host.messaging.MessageEndpoint}.
 */
@NullMarked
package org.hcaemu.host.messaging;

import org.jspecify.annotations.NullMarked;
