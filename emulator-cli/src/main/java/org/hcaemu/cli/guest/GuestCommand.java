package org.hcaemu.cli.guest;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code hcaemu guest}. */
@Command(
        name = "guest",
        description = {
            "Boot Linux guests in QEMU, and run COMMAND in a shell in each. Without it, you get a shell in guest 0.",
            "Guest $RANK has mlx5_0 and eth0 at 192.0.2.(1 + $RANK), the host's programs, and the current folder."
        },
        footer = "%nThe exit status is the worst of the guests' and of the server's; 2 is bad usage, 124 the timeout,"
                + " and 125 a guest that failed by itself.",
        sortOptions = false)
public final class GuestCommand implements Callable<Integer> {
    @Mixin
    GuestOptions options = new GuestOptions();

    /** What follows the command's first word is its own, and the value of {@code --serve} is made of options. */
    @Spec
    void configure(CommandSpec spec) {
        spec.parser().stopAtPositional(true).overwrittenOptionsAllowed(true).allowOptionsAsOptionParameters(true);
    }

    @Override
    public Integer call() {
        options.check();
        try (Workplace place = new Workplace()) {
            try {
                Software software = Software.fetch(options, place);
                return options.fetchOnly ? ExitStatus.SUCCESS : new Cluster(options, software, place).run();
            } catch (Ended ended) {
                return ended.status;
            }
        } catch (IOException failure) {
            throw BadInput.of("cannot run the guests", failure);
        }
    }
}
