package org.hcaemu.cli.run;

import picocli.CommandLine.Command;

/** {@code hcaemu run}. */
@Command(name = "run")
public final class RunCommand {}
