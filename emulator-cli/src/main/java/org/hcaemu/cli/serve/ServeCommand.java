package org.hcaemu.cli.serve;

import picocli.CommandLine.Command;

/** {@code hcaemu serve}. */
@Command(name = "serve")
public final class ServeCommand {}
