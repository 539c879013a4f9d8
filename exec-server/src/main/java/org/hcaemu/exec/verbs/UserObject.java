package org.hcaemu.exec.verbs;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.Flyweight;
import org.jspecify.annotations.Nullable;

/** Something that a context holds under a handle. */
abstract class UserObject {
    final UserContext context;
    final Card card;
    final Subscriptions subscriptions = new Subscriptions();
    int handle;

    private final List<UserObject> used = new ArrayList<>();
    private final List<Mapping> mappings = new ArrayList<>();
    private int users;

    UserObject(Request request) {
        context = request.context;
        card = request.card;
    }

    /** Destroys it in the adapter. If that fails, the object stays as it was. */
    abstract void destroy();

    /** Nobody will destroy it in good order, so it must give up what would stand in the way. */
    void abandon() {}

    /** It is gone, or its context is. */
    void released() {}

    /** Its name in the trace, such as {@code QP 0x100}. */
    @Override
    public abstract String toString();

    /** What DEVX commands may do with it, or null if nothing. */
    @Nullable
    DevxKind devxKind() {
        return null;
    }

    /** The adapter's number for it, if it has a {@link #devxKind}. */
    int number() {
        return 0;
    }

    /** A command on it has worked. */
    void onCommand(int opcode) {}

    /** Keeps others from being destroyed first. */
    final void uses(@Nullable UserObject... others) {
        for (UserObject other : others) {
            if (other != null) {
                used.add(other);
                other.users++;
            }
        }
    }

    final void stopUsing() {
        used.forEach(other -> other.users--);
        used.clear();
    }

    final int users() {
        return users;
    }

    final void take(List<Mapping> more) {
        more.forEach(mapping -> mapping.name(card.name(), toString()));
        mappings.addAll(more);
        more.clear();
    }

    final void unmap(Mapping mapping) {
        mappings.remove(mapping);
        context.device.iommu.unmap(mapping);
    }

    /** Lets go of all that it has held. */
    final void release() {
        released();
        stopUsing();
        mappings.forEach(context.device.iommu::unmap);
        subscriptions.clear();
    }

    final void run(int opcode, Flyweight<?> in) {
        card.run(context.uid(), opcode, in);
    }

    static String named(String kind, int number) {
        return kind + " 0x" + Integer.toHexString(number);
    }
}
