package org.hcaemu.device.command;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.prm.command.CommandStatus;

/** All the tables of a function, and the context memory that their objects share. */
public final class Inventory {
    private static final int SYNDROME_NO_MTT = 0x62bbc6;

    /** How far apart the numbers of two adapters begin, and how far aside they step when they have gone round. */
    private static final long ADAPTER_STRIDE = 0x1000;

    private static final long LAP_STRIDE = 0x40;
    private static final int NUMBERS_BEFORE_WRAP = 3;

    private final List<ObjectTable<?>> tables = new ArrayList<>();
    private final Awkwardness awkward;
    private final int ordinal;
    private long room;

    public Inventory(long contextMemory, int ordinal, Awkwardness awkward) {
        room = contextMemory;
        this.ordinal = ordinal;
        this.awkward = awkward;
    }

    /** A table whose objects are numbered from {@code first}, {@code count} at most. */
    public <T extends DeviceObject> ObjectTable<T> table(String name, int first, int count) {
        return register(new ObjectTable<>(name, numbers(first, count, 0), count, this));
    }

    /** As {@link #table}, for numbers that peers are told. Each adapter begins at a place of its own among them. */
    public <T extends DeviceObject> ObjectTable<T> tableForPeers(String name, int first, int count) {
        long distance = ordinal * ADAPTER_STRIDE;
        int start = (int) ((distance + distance / count * LAP_STRIDE) % count);
        return register(new ObjectTable<>(name, numbers(first, count, start), count, this));
    }

    /** A table that takes its numbers from the same space as another, as SQs and RQs do from QPs. */
    public <T extends DeviceObject> ObjectTable<T> tableSharing(String name, ObjectTable<?> other, int most) {
        return register(new ObjectTable<>(name, other.numbers, most, this));
    }

    /** The names of all kinds of object. */
    public List<String> kinds() {
        return tables.stream().map(ObjectTable::name).toList();
    }

    /** How many objects of each kind exist. Kinds with none are left out. */
    public Map<String, Integer> liveObjects() {
        Map<String, Integer> live = new LinkedHashMap<>();
        for (ObjectTable<?> table : tables) {
            if (table.size() > 0) {
                live.put(table.name(), table.size());
            }
        }
        return Collections.unmodifiableMap(live);
    }

    /** Fails the command unless this much context memory is left. Call it before allocating by a driver's number. */
    public void requireRoom(long bytes) {
        if (bytes < 0 || bytes > room) {
            throw CommandFailure.of(
                            CommandStatus.LIM_ERR, "it needs %d bytes of context memory, and %d are left", bytes, room)
                    .withSyndrome(SYNDROME_NO_MTT);
        }
    }

    /** Takes more context memory for an object, or gives some back, until it is destroyed. False if none is left. */
    public boolean charge(DeviceObject object, long bytes) {
        if (bytes > room) {
            return false;
        }
        room -= bytes;
        object.charged += bytes;
        return true;
    }

    /** Names an object that holds this one. */
    String holderOf(DeviceObject object) {
        for (ObjectTable<?> table : tables) {
            for (DeviceObject candidate : table.all()) {
                if (Arrays.asList(candidate.held).contains(object)) {
                    return table.name() + " 0x" + Integer.toHexString(candidate.number);
                }
            }
        }
        return "another object";
    }

    private ObjectNumbers numbers(int first, int count, int start) {
        int nearEnd = Math.floorMod(-(ordinal + 1) * NUMBERS_BEFORE_WRAP, count);
        return new ObjectNumbers(first, count, awkward.is(Awkwardness.NEAR_WRAP) ? nearEnd : start, awkward);
    }

    private <T extends DeviceObject> ObjectTable<T> register(ObjectTable<T> table) {
        tables.add(table);
        return table;
    }
}
