package org.hcaemu.device.memory;

/**
 * What the CQE of a signature error tells.
 *
 * @param offset that of the last byte of the block's field
 * @param found the field that came with the block, its first byte in the top bits
 * @param due the field that the device computed, likewise
 */
public record BadBlock(int key, int domain, int syndrome, long offset, long found, long due) {}
