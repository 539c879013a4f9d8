package org.hcaemu.device.transport;

/** How a responder's work on a packet ends. */
enum Outcome {
    DONE,
    NOT_READY,
    INVALID_REQUEST,
    ACCESS_ERROR,
    CQ_FAILED,
    /** The receive WQE has failed, and has its error CQE. */
    WQE_FAILED
}
