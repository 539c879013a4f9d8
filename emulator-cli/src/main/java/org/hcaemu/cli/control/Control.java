package org.hcaemu.cli.control;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.hcaemu.bus.Steppable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.scenario.LiveSteps;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.Vocabulary;
import org.hcaemu.cli.scenario.steps.AdapterFaultSteps;
import org.hcaemu.cli.scenario.steps.LinkSteps;
import org.hcaemu.cli.scenario.yaml.YamlFile;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.Adapter;
import org.hcaemu.fabric.Link;
import org.jspecify.annotations.Nullable;

/** The steps of {@code --control} and {@code --faults}. The server's loop must step it, in turn with the adapters. */
public final class Control implements Steppable, AutoCloseable {
    private static final Pattern JSON_OPTION = Pattern.compile("^--json\\s+|\\s+--json$");

    private record Request(String step, CompletableFuture<Reply> reply) {}

    private final StringWriter output = new StringWriter();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final List<ControlSocket> sockets = new ArrayList<>();
    private final LiveSteps steps;
    private @Nullable Runnable answer;

    /** Under {@code exec}, some faults are refused. */
    public Control(Tracing tracing, boolean underExec) {
        steps = new LiveSteps(new Vocabulary(
                List.of(new LinkSteps(), new AdapterFaultSteps(underExec), new StatusStep(output), tracing)));
    }

    public void add(String name, Adapter adapter, Link link) {
        steps.add(name, adapter, link);
    }

    /** Takes the steps of a file, once all adapters are added, and returns what they print. */
    public String run(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            steps.run(YamlFile.read(file.toString(), in));
        } catch (IOException e) {
            throw BadInput.of("cannot read " + file, e);
        } catch (StepFailure failure) {
            throw new BadInput(file + ": " + failure.getMessage(), failure);
        }
        return takeOutput();
    }

    /** Takes requests on a socket. {@code wake} tells the server's loop of one, from another thread. */
    public void listen(Path socket, Runnable wake) {
        sockets.add(new ControlSocket(socket, step -> {
            Request request = new Request(step, new CompletableFuture<>());
            requests.add(request);
            wake.run();
            return request.reply().join();
        }));
    }

    /** A step is answered one call after it is taken, so that the adapters and links have had their turn. */
    @Override
    public int doWork() {
        if (answer != null) {
            answer.run();
            answer = null;
            return 1;
        }
        Request request = requests.poll();
        if (request == null) {
            return 0;
        }
        Reply reply = attempt(request.step().strip());
        answer = () -> request.reply().complete(reply);
        return 1;
    }

    @Override
    public long nextDeadline() {
        return NEVER;
    }

    private Reply attempt(String text) {
        try {
            steps.check(parse(text)).run();
            return new Reply(ExitStatus.SUCCESS, takeOutput());
        } catch (BadInput wrong) {
            return new Reply(ExitStatus.BAD_INPUT, wrong.getMessage() + "\n");
        } catch (StepFailure failure) {
            return new Reply(
                    failure.canBeExpected() ? ExitStatus.FOUND : ExitStatus.BAD_INPUT, failure.getMessage() + "\n");
        }
    }

    private static YamlNode parse(String text) {
        String step = JSON_OPTION.matcher(text).replaceFirst("");
        if (!step.equals(text)) {
            if (!step.equals("status")) {
                throw new BadInput(
                        "--json is for a plain 'status'; for one host, send 'status: {host: hca0, json: true}'");
            }
            step = "status: {json: true}";
        }
        try {
            List<YamlNode> items = YamlFile.read(
                            "step", new ByteArrayInputStream(step.getBytes(StandardCharsets.UTF_8)))
                    .items();
            if (items.size() != 1) {
                throw new BadInput("send one step, such as 'status' or 'fatal: hca0', not " + items.size());
            }
            return items.get(0);
        } catch (IOException e) {
            throw BadInput.of("cannot read the step", e);
        }
    }

    private String takeOutput() {
        String text = output.toString();
        output.getBuffer().setLength(0);
        return text;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(sockets);
    }
}
