package org.hcaemu.device.command;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.prm.command.CommandStatus;
import org.jspecify.annotations.Nullable;

/** The objects of one kind, by number. Those of one user context are hidden from the others. */
public final class ObjectTable<T extends DeviceObject> {
    /** The context memory that any object takes, beside its lists. */
    public static final int OBJECT_BYTES = 256;

    private static final int SHARED_UID = 0xffff;

    final ObjectNumbers numbers;

    private final String name;
    private final int most;
    private final Inventory inventory;
    private final Int2ObjectHashMap<T> objects = new Int2ObjectHashMap<>();
    private @Nullable T lastFound;
    private int missingSyndrome;
    private int inUseSyndrome;

    ObjectTable(String name, ObjectNumbers numbers, int most, Inventory inventory) {
        this.name = name;
        this.most = most;
        this.numbers = numbers;
        this.inventory = inventory;
    }

    /** Sets the syndromes that hardware gives for a target that is gone, and for one in use; 0 if unknown. */
    public ObjectTable<T> syndromes(int missing, int inUse) {
        missingSyndrome = missing;
        inUseSyndrome = inUse;
        return this;
    }

    public String name() {
        return name;
    }

    public int size() {
        return objects.size();
    }

    /** A copy of the objects, by number. */
    public List<T> all() {
        List<T> all = new ArrayList<>();
        objects.forEachInt((number, object) -> all.add(object));
        all.sort(Comparator.comparingInt(DeviceObject::number));
        return all;
    }

    /** Numbers a new object. It is the last thing in a handler that may fail. */
    public T add(Command command, T object) {
        return add(command, object, 0);
    }

    /** As {@link #add(Command, DeviceObject)}, for an object with this many bytes of lists. */
    public T add(Command command, T object, long listBytes) {
        inventory.requireRoom(OBJECT_BYTES + listBytes);
        int number = objects.size() < most ? numbers.take(object.span) : ObjectNumbers.NONE;
        if (number == ObjectNumbers.NONE) {
            throw CommandFailure.of(CommandStatus.LIM_ERR, "all %d " + name + " numbers are in use", objects.size());
        }
        inventory.charge(object, OBJECT_BYTES + listBytes);
        object.number = number;
        object.uid = command.uid();
        objects.put(number, object);
        return object;
    }

    /** For the data path. */
    public @Nullable T find(int number) {
        T recent = lastFound;
        if (recent == null || recent.number != number) {
            recent = objects.get(number);
            lastFound = recent;
        }
        return recent;
    }

    /** The object that a command queries, changes or destroys. */
    public T target(Command command, int number) {
        T object = objects.get(number);
        if (object == null) {
            throw known(missing(CommandStatus.BAD_RES_STATE_ERR, number), missingSyndrome);
        }
        return owned(command, object);
    }

    /** An object that a command names for another one to use. */
    public T resource(Command command, int number) {
        T object = objects.get(number);
        if (object == null) {
            throw missing(CommandStatus.BAD_RES_ERR, number);
        }
        return owned(command, object);
    }

    /** Takes out an object that nothing holds, and lets go of what it holds. */
    public T remove(Command command, int number) {
        T object = target(command, number);
        if (object.references > 0) {
            throw known(
                    CommandFailure.of(
                            CommandStatus.BAD_RES_STATE_ERR,
                            name + " 0x%x is still used by %s (%d reference(s) in all)",
                            number,
                            inventory.holderOf(object),
                            object.references),
                    inUseSyndrome);
        }
        return withdraw(command, number);
    }

    /** Takes out an object even if others hold it, and lets go of what it holds. */
    public T withdraw(Command command, int number) {
        T object = target(command, number);
        for (DeviceObject other : object.held) {
            other.references--;
        }
        inventory.charge(object, -object.charged);
        objects.remove(number);
        lastFound = null;
        numbers.free(number, object.span);
        return object;
    }

    private CommandFailure missing(int status, int number) {
        return CommandFailure.of(status, "there is no " + name + " 0x%x", number);
    }

    private static CommandFailure known(CommandFailure failure, int syndrome) {
        return syndrome == 0 ? failure : failure.withSyndrome(syndrome);
    }

    private T owned(Command command, T object) {
        if (isUser(command.uid()) && isUser(object.uid) && command.uid() != object.uid) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_ERR, name + " 0x%x belongs to user context %d", object.number, object.uid);
        }
        return object;
    }

    /** Whether a uid is one process's, and not the kernel's or everyone's. */
    public static boolean isUser(int uid) {
        return uid != 0 && uid != SHARED_UID;
    }
}
