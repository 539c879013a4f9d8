package org.hcaemu.exec.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.prm.eq.Eqe;

/** Who has asked, by DEVX, for the EQEs of an object or of a context. */
final class Subscriptions {
    private record Subscription(int type, Consumer<Eqe> listener, Runnable cleanUp) {}

    private final List<Subscription> all = new ArrayList<>(0);

    void add(int type, Consumer<Eqe> listener, Runnable cleanUp) {
        all.add(new Subscription(type, listener, cleanUp));
    }

    void deliver(Eqe eqe) {
        for (Subscription subscription : all) {
            if (subscription.type() == eqe.eventType()) {
                subscription.listener().accept(eqe);
            }
        }
    }

    void clear() {
        all.forEach(subscription -> subscription.cleanUp().run());
        all.clear();
    }
}
