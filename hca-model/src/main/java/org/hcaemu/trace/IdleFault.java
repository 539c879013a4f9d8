package org.hcaemu.trace;

/**
 * A fault that has been injected, and has had no frame to strike.
 *
 * @param fault the fault in words
 * @param reason what it met instead, and the likely cause
 */
public record IdleFault(String fault, String reason) {}
