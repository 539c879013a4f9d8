package org.hcaemu.trace;

/** What is done through a memory key. */
public enum KeyAccess {
    LOCAL_READ,
    LOCAL_WRITE,
    REMOTE_READ,
    REMOTE_WRITE,
    REMOTE_ATOMIC
}
