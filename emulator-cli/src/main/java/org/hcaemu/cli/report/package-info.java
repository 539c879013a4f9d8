/**
 * Trace events for people and for programs: a timeline in text, JSON, and a page for the browser.
 * All three are generic over events and layouts, so a new event or structure needs no change here.
 * The decoder prints structures through the same classes.
 */
@Internal
@NullMarked
package org.hcaemu.cli.report;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
