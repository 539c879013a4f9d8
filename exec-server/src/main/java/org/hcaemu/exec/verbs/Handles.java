package org.hcaemu.exec.verbs;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.host.CommandException;
import org.jspecify.annotations.Nullable;

/** A context's objects. No other context can name them. */
final class Handles {
    private record Numbered(Class<?> kind, int number) {}

    /** In the order of their making. */
    private final Map<Integer, UserObject> objects = new LinkedHashMap<>();

    private final Map<Numbered, UserObject> byNumber = new HashMap<>();
    private final BitSet taken = new BitSet();

    int add(UserObject object) {
        object.handle = taken.nextClearBit(0);
        taken.set(object.handle);
        objects.put(object.handle, object);
        byNumber.put(new Numbered(object.getClass(), object.number()), object);
        return object.handle;
    }

    <T extends UserObject> T get(long handle, Class<T> kind) {
        UserObject object = objects.get((int) handle);
        if (object == null) {
            throw Errno.invalid("the context has no object with the handle " + (int) handle);
        }
        if (!kind.isInstance(object)) {
            throw Errno.invalid("handle " + handle + " is " + object + ", which is of the wrong kind");
        }
        return kind.cast(object);
    }

    /** The object of a kind that has this number in the adapter. */
    <T extends UserObject> @Nullable T find(int number, Class<T> kind) {
        UserObject object = byNumber.get(new Numbered(kind, number));
        return object == null ? null : kind.cast(object);
    }

    <T extends UserObject> T destroy(long handle, Class<T> kind) {
        T object = get(handle, kind);
        if (object.users() > 0) {
            throw new Errno(Errno.EBUSY, object + " is still used by " + object.users() + " other object(s)");
        }
        object.destroy();
        object.release();
        objects.remove(object.handle);
        byNumber.remove(new Numbered(object.getClass(), object.number()));
        taken.clear(object.handle);
        return object;
    }

    /** Destroys what a process has left. QPs go first, so that their peers meet silence and not a missing key. */
    void destroyAll() {
        destroyEach(object -> object.devxKind() == DevxKind.QP || object.devxKind() == DevxKind.DCT);
        boolean freed = true;
        while (freed) {
            freed = destroyEach(object -> true);
        }
        objects.values().forEach(UserObject::release);
    }

    private boolean destroyEach(Predicate<UserObject> chosen) {
        List<UserObject> newestFirst = new ArrayList<>(objects.values());
        Collections.reverse(newestFirst);
        boolean any = false;
        for (UserObject object : newestFirst) {
            if (chosen.test(object) && object.users() == 0) {
                any |= tryDestroy(object);
            }
        }
        return any;
    }

    private boolean tryDestroy(UserObject object) {
        try {
            object.abandon();
            destroy(object.handle, UserObject.class);
            return true;
        } catch (Errno | CommandException stillUsedInTheAdapter) {
            return false;
        }
    }
}
