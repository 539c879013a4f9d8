package org.hcaemu.cli.control;

/** How a step has ended: the client's exit status, and what it prints. */
record Reply(int status, String text) {}
