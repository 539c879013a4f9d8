package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.TagQueue;

/** Steps that change the list of an SRQ that matches tags, and the headers by which a SEND is matched there. */
public final class TagLists implements Family {
    @Override
    public List<String> signatures() {
        return List.of("add_tag: srq tag mask into length id", "remove_tag: srq id", "sync_tags: srq");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Declared<SharedReceiveQueue> srq = scope.find(SharedQueues.SRQ, keys.get("srq"));
        if (!srq.keys().has("tags")) {
            throw keys.get("srq").error(srq + " matches no tags: declare it with 'tags: N'");
        }
        if (keys.name().equals("sync_tags")) {
            return () -> ((TagQueue) srq.get()).sync();
        }
        LongSupplier id = scope.value(keys, "id", 0, -1);
        if (keys.name().equals("remove_tag")) {
            return () -> ((TagQueue) srq.get()).remove(id.getAsLong());
        }
        LongSupplier tag = Expression.of(keys.get("tag"), scope, -1);
        LongSupplier mask = scope.value(keys, "mask", -1, -1);
        Span into = onePiece(keys, "into", srq.host(), scope);
        return () -> ((TagQueue) srq.get())
                .add(tag.getAsLong(), mask.getAsLong(), into.address(), into.length(), into.key(), id.getAsLong());
    }

    /** The whole of a SEND that asks the peer to read its data. */
    static Consumer<SendRequest> rendezvous(Keys keys, ScenarioHost host, Scope scope) {
        keys.refuse("is not for a rendezvous, whose data the peer reads", "inline");
        LongSupplier tag = Expression.of(keys.get("tag"), scope, -1);
        Span data = onePiece(keys, "from", host, scope);
        Runnable filling = Span.filling(List.of(data), keys, scope);
        return request -> {
            filling.run();
            request.rendezvous(tag.getAsLong(), new RemoteRegion(data.address(), data.length(), data.key()));
        };
    }

    private static Span onePiece(Keys keys, String key, ScenarioHost host, Scope scope) {
        List<Span> pieces = Span.pieces(keys, key, host, scope);
        if (pieces.size() != 1) {
            throw keys.get(key).error("the data of a tag is one piece of memory");
        }
        return pieces.get(0);
    }
}
