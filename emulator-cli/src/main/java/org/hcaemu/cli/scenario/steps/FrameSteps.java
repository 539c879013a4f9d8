package org.hcaemu.cli.scenario.steps;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.collections.MutableLong;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.net.CaptureReader;
import org.hcaemu.cli.net.CapturedFrame;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.KeptEvents;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;

/** Steps that hand frames to a host's port, and check those that leave it. */
public final class FrameSteps implements Family {
    /** Without the FCS. A port pads a shorter one. */
    private static final int SHORTEST_FRAME = 60;

    @Override
    public List<String> signatures() {
        return List.of(
                "frame_in: hex frame host",
                "replay: file host timing",
                "expect_frame: hex frame host mask length headers timeout",
                "expect_no_frame: host");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        ScenarioHost host = scope.host(keys);
        return switch (keys.name()) {
            case "frame_in" -> {
                keys.exactlyOne("hex", "frame");
                Content frame = Objects.requireNonNull(Content.of(keys, scope));
                int length = (int) frame.lengthOr(0);
                yield () -> host.running().adapter().port().frame(new UnsafeBuffer(frame.bytes(length)), 0, length);
            }
            case "replay" -> replay(host, keys, scope);
            case "expect_frame" -> expectFrame(host, keys, scope);
            default -> {
                KeptEvents<FrameSent> sent = host.keep(FrameSent.class, Topic.PACKET);
                yield () -> {
                    if (!sent.isEmpty()) {
                        throw new StepFailure("expected no frame, but " + host.name() + " has "
                                + sent.take().summary());
                    }
                };
            }
        };
    }

    private static Runnable replay(ScenarioHost host, Keys keys, Scope scope) {
        Path file = scope.files().resolve(keys.get("file"));
        boolean timing = keys.flag("timing", false);
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw keys.get("file").error(file + " is not a regular file, so it can't be checked first");
        }
        try {
            forEachFrame(file, frame -> {
                if (frame.link() != scope.stage().link()) {
                    throw new BadInput(file + ": frame " + frame.number() + " is of another link than the scenario's");
                }
            });
        } catch (BadInput e) {
            throw keys.get("file").error(String.valueOf(e.getMessage()));
        }
        return () -> {
            MutableLong previous = new MutableLong(Long.MAX_VALUE);
            forEachFrame(file, frame -> {
                if (timing && frame.time() > previous.get()) {
                    scope.stage().pass(Math.min(frame.time() - previous.get(), Quantities.MAX_DURATION));
                }
                previous.set(frame.time());
                host.running()
                        .adapter()
                        .port()
                        .frame(frame.bytes().buffer(), 0, frame.bytes().length());
                scope.stage().settle();
            });
        };
    }

    private static void forEachFrame(Path file, Consumer<CapturedFrame> action) {
        try (CaptureReader reader = CaptureReader.open(file)) {
            for (CapturedFrame frame; (frame = reader.next()) != null; ) {
                action.accept(frame);
            }
        }
    }

    private static Runnable expectFrame(ScenarioHost host, Keys keys, Scope scope) {
        KeptEvents<FrameSent> sent = host.keep(FrameSent.class, Topic.PACKET);
        Consumer<Bytes> expectation = expectation(keys, scope);
        Map<Structure, FieldValues> headers = new LinkedHashMap<>();
        for (YamlNode.Entry entry : Expectations.optional(keys, "headers").entries()) {
            Structure layout = FieldValues.layout(entry.key());
            headers.put(layout, FieldValues.expected(entry.value(), layout, scope));
        }
        long timeout = keys.duration("timeout", 0);
        return () -> {
            if (!scope.stage().await(() -> !sent.isEmpty(), timeout)) {
                throw scope.stage().waitedInVain("a frame from " + host.name(), timeout);
            }
            FrameSent event = sent.take();
            expectation.accept(event.frame());
            headers.forEach((layout, fields) -> {
                Event.Part header = event.parts().stream()
                        .filter(part -> part.structure() == layout)
                        .findFirst()
                        .orElseThrow(() -> new StepFailure("the frame has no " + layout + ": " + event.summary()));
                fields.expectIn(header.bytes().buffer(), 0, "the frame's " + layout);
            });
        };
    }

    /** What holds a frame against the keys {@code hex} or {@code frame}, {@code mask} and {@code length}. */
    static Consumer<Bytes> expectation(Keys keys, Scope scope) {
        Content content = Content.of(keys, scope);
        if (content == null) {
            keys.refuse("needs 'hex' or 'frame'", "mask");
        }
        byte[] mask = content == null ? new byte[0] : content.mask(keys);
        Bounds length = keys.has("length") ? Bounds.of(keys.get("length"), scope) : null;
        return frame -> {
            if (length != null) {
                length.expect(frame.length(), "the frame's length");
            }
            if (content != null) {
                long count = content.lengthOr(0);
                boolean padded = keys.has("frame") && frame.length() == SHORTEST_FRAME;
                if (frame.length() < count || (length == null && !padded && frame.length() != count)) {
                    throw new StepFailure(
                            "the frame has " + frame.length() + " bytes, expected " + count + ": " + frame);
                }
                content.expectIn(Site.of(frame), 0, count, mask, "the frame");
            }
        };
    }
}
