package org.hcaemu.cli.scenario.steps;

import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.ScenarioEvent;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Stage;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.FrameRequest;
import org.hcaemu.host.ethernet.RawQueue;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.trace.Bytes;

/** Steps that send and receive on Ethernet queues, and change them. */
public final class RawQueueSteps implements Family {
    private static final int MAX_COUNT = 1 << 16;
    private static final int MAX_INLINE_HEADER = 512;

    @Override
    public List<String> signatures() {
        return List.of(
                "post_frame: sq hex frame count multi_packet checksums insert_vlan inline_header inline mss announce",
                "poll_frame: rq sq count status hex frame mask length fields save compressed timeout",
                "expect_drained: rq sq",
                "post_buffers: rq count",
                "modify_queue: rq sq state strip_vlan");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        if (keys.name().equals("post_frame")) {
            return post(keys, scope);
        }
        if (keys.name().equals("post_buffers")) {
            Declared<RawReceiveQueue> rq = scope.find(RawQueues.RQ, keys.get("rq"));
            int count = keys.integer("count", 1, 1, RawQueues.MAX_BUFFERS);
            return () -> rq.get().post(count);
        }
        boolean sends = keys.exactlyOne("rq", "sq").equals("sq");
        if (sends) {
            keys.refuse("is only for an RQ", "hex", "frame", "mask", "length", "compressed", "strip_vlan");
        }
        Declared<? extends RawQueue> queue =
                sends ? scope.find(RawQueues.SQ, keys.get("sq")) : scope.find(RawQueues.RQ, keys.get("rq"));
        return switch (keys.name()) {
            case "poll_frame" -> poll(queue, keys, scope);
            case "modify_queue" -> modify(queue, keys);
            default ->
                () -> {
                    FrameCompletion completion = queue.get().poll();
                    if (completion != null) {
                        throw new StepFailure("expected no completion of " + queue + ", but there is " + completion);
                    }
                };
        };
    }

    private static Runnable post(Keys keys, Scope scope) {
        Declared<RawSendQueue> sq = scope.find(RawQueues.SQ, keys.get("sq"));
        keys.exactlyOne("hex", "frame");
        Content frame = Objects.requireNonNull(Content.of(keys, scope));
        int count = keys.integer("count", 1, 1, MAX_COUNT);
        boolean multiPacket = keys.flag("multi_packet", false);
        boolean announce = keys.choice("announce", "doorbell", "none").equals("doorbell");
        Consumer<FrameRequest> offloads = offloads(keys, scope);
        return () -> {
            byte[] bytes = frame.bytes((int) frame.lengthOr(0));
            for (int i = 0; i < (multiPacket ? 1 : count); i++) {
                FrameRequest request = multiPacket
                        ? sq.get().frames(Collections.nCopies(count, bytes))
                        : sq.get().frame(bytes);
                offloads.accept(request);
                request.enqueue();
            }
            if (announce) {
                sq.get().ringDoorbell();
            }
        };
    }

    private static Consumer<FrameRequest> offloads(Keys keys, Scope scope) {
        keys.atMostOne("insert_vlan", "inline_header");
        keys.atMostOne("insert_vlan", "mss");
        List<String> checksums = keys.optional("checksums").items().stream()
                .map(word -> word.choice("checksum", List.of("ip", "l4")))
                .toList();
        int tci = keys.integer("insert_vlan", 0, 0, 0xffff);
        int mss = keys.integer("mss", 0, 1, 0xffff);
        boolean headerKnown = mss > 0 && keys.has("frame") && !keys.has("inline_header");
        if (mss > 0 && !headerKnown) {
            keys.get("inline_header");
        }
        int header = headerKnown
                ? new FrameRecipe(keys.get("frame"), scope).headerLength()
                : keys.integer("inline_header", 0, 0, MAX_INLINE_HEADER);
        boolean inline = keys.flag("inline", false);
        return request -> {
            request.checksums(checksums.contains("ip"), checksums.contains("l4"));
            if (keys.has("insert_vlan")) {
                request.insertVlan(tci);
            }
            if (mss > 0) {
                request.segment(header, mss);
            } else if (header > 0) {
                request.inlineHeader(header);
            }
            if (inline) {
                request.inlineData();
            }
        };
    }

    private static Runnable poll(Declared<? extends RawQueue> queue, Keys keys, Scope scope) {
        LongSupplier count = Expectations.nonZero(keys, "count", 1, Integer.MAX_VALUE, scope);
        long timeout = keys.duration("timeout", Stage.DEFAULT_TIMEOUT);
        Consumer<FrameCompletion> expectation = expectation(keys, scope);
        return () -> {
            for (long left = count.getAsLong(); left > 0; left--) {
                FrameCompletion completion = scope.stage()
                        .await(queue.get()::poll, "a completion of " + queue, timeout, queue.get()::explainStall);
                queue.host().report(new ScenarioEvent.Observed("polled " + queue, completion.toString(), List.of()));
                expectation.accept(completion);
            }
        };
    }

    private static Consumer<FrameCompletion> expectation(Keys keys, Scope scope) {
        CompletionStatus status = keys.choice("status", CompletionStatus.SUCCESS, CompletionStatus.values());
        Structure layout = status == CompletionStatus.SUCCESS ? Cqe.layout() : ErrorCqe.layout();
        FieldValues fields = FieldValues.expected(keys, "fields", layout, scope);
        Saves saves = Saves.of(keys, layout, scope);
        Consumer<Bytes> frame = FrameSteps.expectation(keys, scope);
        boolean compressed = keys.flag("compressed", false);
        return completion -> {
            String actual =
                    completion.succeeded() ? "success" : YamlNode.normalise(CqeSyndrome.nameOf(completion.syndrome()));
            if (!actual.equals(YamlNode.word(status))) {
                throw new StepFailure("the completion has status " + actual + ", expected " + YamlNode.word(status));
            }
            if (keys.has("compressed") && completion.wasCompressed() != compressed) {
                throw new StepFailure("the completion was " + (compressed ? "not compressed" : "compressed"));
            }
            frame.accept(Bytes.copyOf(completion.bytes()));
            fields.expectIn(completion.cqe().buffer(), completion.cqe().offset(), "the CQE");
            saves.takeFrom(completion.cqe().buffer(), completion.cqe().offset());
        };
    }

    private static Runnable modify(Declared<? extends RawQueue> queue, Keys keys) {
        if (keys.exactlyOne("state", "strip_vlan").equals("strip_vlan")) {
            boolean strip = keys.get("strip_vlan").flag();
            return () -> ((RawReceiveQueue) queue.get()).stripVlan(strip);
        }
        return keys.choice("state", "ready", "error").equals("ready")
                ? () -> queue.get().restart()
                : () -> queue.get().stop();
    }
}
