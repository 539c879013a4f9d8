/**
 * Support for testing Java code that uses the emulator, with JUnit 5 and jqwik.
 * An extension hands a test a wired testbed, and fails it if its code misuses an adapter.
 * Arbitraries generate any layout, valid and nearly valid WQEs, and schedules of faults.
 */
@NullMarked
package org.hcaemu.kit;

import org.jspecify.annotations.NullMarked;
