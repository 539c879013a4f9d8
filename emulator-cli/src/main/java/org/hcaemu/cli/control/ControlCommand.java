package org.hcaemu.cli.control;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code hcaemu control}. */
@Command(
        name = "control",
        description = "Break or inspect the adapters of a running server, with one step in a scenario's words.",
        footer = "%nIt returns once the step has taken effect. A wrong step changes nothing, and has status 2.",
        sortOptions = false)
public final class ControlCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "SOCKET", description = "The socket of serve --control.")
    Path socket = Path.of("");

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "STEP",
            description = "Such as status, 'fatal: hca0' or 'fault: {host: hca1, do: drop}'.")
    List<String> words = new ArrayList<>();

    @Option(names = "--json", description = "Print status as JSON.")
    boolean json;

    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() {
        String[] reply = ask(String.join(" ", words) + (json ? " --json" : "")).split(" ", 3);
        if (reply.length < 3 || !reply[1].matches("[012]")) {
            throw new BadInput(
                    socket + " gave no answer: its server has ended, or it is not a control socket of yours");
        }
        int status = Integer.parseInt(reply[1]);
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        if (status == ExitStatus.SUCCESS) {
            command.getOut().print(reply[2]);
        } else {
            reply[2].lines().forEach(line -> command.getErr().println("hcaemu: " + line));
        }
        return status;
    }

    private String ask(String step) {
        try (SocketChannel server = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            Framing.write(server, "1 " + step);
            server.shutdownOutput();
            byte[] reply = Framing.read(new BufferedInputStream(Channels.newInputStream(server)), Integer.MAX_VALUE);
            return reply == null ? "" : new String(reply, StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw BadInput.of("cannot reach a server on " + socket, e);
        }
    }
}
