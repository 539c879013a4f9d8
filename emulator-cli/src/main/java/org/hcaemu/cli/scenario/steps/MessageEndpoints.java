package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Stage;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.authorization.ProtectionTag;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.messaging.MessageEndpoint;
import org.hcaemu.host.messaging.MessageOptions;
import org.hcaemu.host.messaging.SharedReceiveContext;
import org.hcaemu.host.messaging.Transfer;
import org.hcaemu.host.verbs.ConnectionOptions;

/** Endpoints on which a message may be sent before its receive is posted. */
public final class MessageEndpoints implements Family {
    static final Kind<MessageEndpoint> ENDPOINT = new EndpointKind();

    private static final Kind<SharedReceiveContext> CONTEXT = new ContextKind();
    private static final Kind<Transfer> TRANSFER = new TransferKind();
    private static final int MAX_BACKLOG = 1 << 16;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(CONTEXT, ENDPOINT);
    }

    @Override
    public List<String> signatures() {
        return List.of(
                "send_message: endpoint name from length " + Content.KEYS,
                "receive_message: endpoint context name into length",
                "wait_message: name status length timeout");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        return switch (keys.name()) {
            case "send_message" -> send(keys, scope);
            case "receive_message" -> receive(keys, scope);
            default -> await(keys, scope);
        };
    }

    private static Runnable send(Keys keys, Scope scope) {
        Declared<MessageEndpoint> endpoint = scope.find(ENDPOINT, keys.get("endpoint"));
        List<Span> pieces = Span.pieces(keys, "from", endpoint.host(), scope);
        pieces.forEach(Span::buffer);
        Runnable filling = Span.filling(pieces, keys, scope);
        Consumer<Transfer> naming = scope.naming(TRANSFER, keys, endpoint.host());
        return () -> {
            filling.run();
            naming.accept(endpoint.get().send(pieces.stream().map(Span::slice).toArray(BufferSlice[]::new)));
        };
    }

    private static Runnable receive(Keys keys, Scope scope) {
        Function<BufferSlice, Transfer> post;
        ScenarioHost host;
        if (keys.exactlyOne("endpoint", "context").equals("endpoint")) {
            Declared<MessageEndpoint> endpoint = scope.find(ENDPOINT, keys.get("endpoint"));
            host = endpoint.host();
            post = slice -> endpoint.get().receive(slice);
        } else {
            Declared<SharedReceiveContext> context = scope.find(CONTEXT, keys.get("context"));
            host = context.host();
            post = slice -> context.get().receive(slice);
        }
        Span into = Span.single(keys, "into", host, scope);
        Consumer<Transfer> naming = scope.naming(TRANSFER, keys, host);
        return () -> naming.accept(post.apply(into.slice()));
    }

    private static Runnable await(Keys keys, Scope scope) {
        Declared<Transfer> named = scope.find(TRANSFER, keys.get("name"));
        Transfer.Status expected = keys.choice("status", Transfer.Status.DONE, Transfer.Status.values());
        boolean stays = expected == Transfer.Status.PENDING;
        Bounds length = keys.has("length") ? Bounds.of(keys.get("length"), scope) : null;
        long timeout = keys.duration("timeout", stays ? 0 : Stage.DEFAULT_TIMEOUT);
        return () -> {
            Transfer transfer = named.get();
            if (stays) {
                scope.stage().pass(timeout);
            } else if (!scope.stage().await(() -> transfer.status() != Transfer.Status.PENDING, timeout)) {
                throw scope.stage().waitedInVain("the end of " + named, timeout, transfer.explainStall());
            }
            if (transfer.status() != expected) {
                throw new StepFailure(
                        named + " is " + YamlNode.word(transfer.status()) + ", expected " + YamlNode.word(expected));
            }
            if (length != null) {
                length.expect(transfer.length(), "the length of " + named);
            }
        };
    }

    /** The service knows the defaults and the limits of these, so only what is given is set. */
    private static MessageOptions sizes(Keys keys) {
        MessageOptions options = new MessageOptions();
        keys.ifGiven("prepost", Integer.MAX_VALUE, options::prepost);
        keys.ifGiven("flow_control", Integer.MAX_VALUE, options::flowControl);
        keys.ifGiven("buffers", Integer.MAX_VALUE, options::buffers);
        keys.ifGiven("inline_threshold", Integer.MAX_VALUE, options::inlineThreshold);
        keys.ifGiven("backlog", MAX_BACKLOG, options::backlog);
        return options;
    }

    private static final class EndpointKind extends Kind<MessageEndpoint> {
        EndpointKind() {
            super(
                    "endpoints",
                    "endpoint: tag context prepost flow_control buffers inline_threshold backlog",
                    "credit",
                    "blocked",
                    "unexpected",
                    "posted");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<MessageEndpoint> check(Keys keys, ScenarioHost host, Scope scope) {
            Declared<ProtectionTag> tag = scope.own(Tags.TAG, keys, "tag", host);
            Declared<SharedReceiveContext> context =
                    keys.has("context") ? scope.own(CONTEXT, keys.get("context"), host) : null;
            MessageOptions options = sizes(keys);
            scope.reserve(keys.node(), options.bounceBytes());
            return () -> new MessageEndpoint(
                    tag.get().registrations(), context == null ? options : options.shared(context.get()));
        }

        @Override
        protected long property(MessageEndpoint endpoint, String property) {
            return switch (property) {
                case "credit" -> endpoint.credit();
                case "blocked" -> endpoint.blockedCount();
                case "unexpected" -> endpoint.unexpectedCount();
                default -> endpoint.postedBuffers();
            };
        }

        @Override
        public void connect(MessageEndpoint one, MessageEndpoint other, ConnectionOptions options) {
            one.connect(other, options);
        }

        @Override
        public void destroy(MessageEndpoint endpoint) {
            endpoint.close();
        }
    }

    private static final class ContextKind extends Kind<SharedReceiveContext> {
        ContextKind() {
            super("receive_contexts", "receive_context: tag inline_threshold", "unexpected");
        }

        @Override
        protected Supplier<SharedReceiveContext> check(Keys keys, ScenarioHost host, Scope scope) {
            Declared<ProtectionTag> tag = scope.own(Tags.TAG, keys, "tag", host);
            MessageOptions options = sizes(keys);
            return () -> new SharedReceiveContext(tag.get().registrations(), options);
        }

        @Override
        protected long property(SharedReceiveContext context, String property) {
            return context.unexpectedCount();
        }

        @Override
        public void destroy(SharedReceiveContext context) {
            context.close();
        }
    }

    private static final class TransferKind extends Kind<Transfer> {
        TransferKind() {
            super("messages", "message: ", "length");
        }

        @Override
        protected long property(Transfer transfer, String property) {
            return transfer.length();
        }

        @Override
        public void destroy(Transfer transfer) {
            throw new StepFailure("a message can't be taken back; destroy its endpoint");
        }
    }
}
