package org.hcaemu.host.messaging;

import org.hcaemu.host.verbs.QpEndpoint;

/** What one endpoint tells another in order to connect: its QP, and the sizes on which both must agree. */
public record MessageAddress(QpEndpoint qp, int credit, int replyBuffers, int inlineThreshold) {}
