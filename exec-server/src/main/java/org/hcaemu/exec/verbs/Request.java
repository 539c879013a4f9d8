package org.hcaemu.exec.verbs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Call;
import org.hcaemu.exec.process.Client;
import org.hcaemu.exec.process.DeviceFile;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.Flyweight;
import org.jspecify.annotations.Nullable;

/** One ioctl on a verbs device: a method of an object, with attributes that carry its arguments and results. */
final class Request {
    /** The attributes that carry the structures of an older command. */
    static final int CORE_IN = 0;

    static final int CORE_OUT = 1;

    private static final int DRIVER_IN = Methods.DRIVER;
    private static final int DRIVER_OUT = Methods.DRIVER + 1;
    /** More than any of mlx5's structures has. Members that a library does not know yet are zero. */
    private static final int DRIVER_INPUT = 256;

    // struct ib_uverbs_ioctl_hdr, and struct ib_uverbs_attr
    private static final int HEADER = 24;
    private static final int ATTRIBUTE = 16;
    private static final int LENGTH = 2;
    private static final int FLAGS = 4;
    private static final int DATA = 8;
    private static final int VALID_OUTPUT = 2;

    final Call call;
    final Client client;
    final UserContext context;
    final Card card;
    final int object;
    final int method;
    /** What has been mapped, and no object has taken over yet. */
    final List<Mapping> mappings = new ArrayList<>();

    private final long address;
    private final ByteBuffer attributes;

    Request(Call call, UserContext context, long argument) {
        this.call = call;
        this.context = context;
        client = call.client();
        card = context.device.card;
        StructReader header = new StructReader(client.copyIn(argument, HEADER));
        int length = header.u16();
        object = header.u16();
        method = header.u16();
        Errno.require(
                length == HEADER + header.u16() * ATTRIBUTE && length <= Libc.PAGE, "the ioctl's length is wrong");
        address = argument + HEADER;
        attributes = ByteBuffer.wrap(client.copyIn(address, length - HEADER)).order(ByteOrder.LITTLE_ENDIAN);
    }

    boolean has(int id) {
        return find(id) >= 0;
    }

    /** A number, a handle or a descriptor. */
    long value(int id) {
        return attributes.getLong(place(id) + DATA);
    }

    long value(int id, long absent) {
        return has(id) ? value(id) : absent;
    }

    int length(int id) {
        return attributes.getChar(place(id) + LENGTH);
    }

    byte[] bytes(int id) {
        int at = place(id) + DATA;
        return length(id) <= Long.BYTES
                ? Arrays.copyOfRange(attributes.array(), at, at + length(id))
                : client.copyIn(value(id), length(id));
    }

    <T extends UserObject> T object(int id, Class<T> kind) {
        return context.objects.get(value(id), kind);
    }

    <T extends UserObject> @Nullable T optional(int id, Class<T> kind) {
        return has(id) ? object(id, kind) : null;
    }

    <T extends DeviceFile> T file(int id, Class<T> kind) {
        return context.device.files.get(client, value(id), kind);
    }

    /** Fills an output with as much of a result as fits, and then with zeros. */
    void put(int id, byte[] result) {
        client.copyOut(value(id), Arrays.copyOf(result, length(id)));
        attributes.putChar(place(id) + FLAGS, (char) (attributes.getChar(place(id) + FLAGS) | VALID_OUTPUT));
    }

    void put(int id, StructWriter result) {
        put(id, result.toArray());
    }

    /** Gives a number, if the caller has asked for it. */
    void put(int id, long result) {
        if (has(id)) {
            put(id, new StructWriter().u64(result));
        }
    }

    /** Adds a new object to the context, with all that has been mapped for it. Returns its handle. */
    int add(UserObject created) {
        created.take(mappings);
        return context.objects.add(created);
    }

    /** As {@link #add(UserObject)}, for a method that gives the handle in an attribute. */
    void add(int id, UserObject created) {
        attributes.putLong(place(id) + DATA, add(created));
    }

    void giveDescriptor(int id, int descriptor) {
        attributes.putLong(place(id) + DATA, 0);
        call.give(descriptor, address + place(id) + DATA);
    }

    /** The structure of an older command. */
    StructReader command() {
        return new StructReader(bytes(CORE_IN));
    }

    /** The same, for a command that starts with the address of its answer, which the ioctl has no use for. */
    StructReader commandWithAnswer() {
        return command().skip(Long.BYTES);
    }

    void answer(StructWriter result) {
        put(CORE_OUT, result);
    }

    /** What libmlx5 adds to a verb. */
    StructReader driverInput() {
        return new StructReader(Arrays.copyOf(has(DRIVER_IN) ? bytes(DRIVER_IN) : new byte[0], DRIVER_INPUT));
    }

    /** The room for {@link #driverAnswer}. */
    int driverRoom() {
        return has(DRIVER_OUT) ? length(DRIVER_OUT) : 0;
    }

    void driverAnswer(StructWriter result) {
        if (driverRoom() > 0) {
            put(DRIVER_OUT, result);
        }
    }

    /** Does what pinning does in Linux, but for keeping the pages. */
    Mapping map(long start, long length, boolean writable) {
        Mapping mapping = context.device.iommu.map(client, start, length);
        mappings.add(mapping);
        client.requireMapped(start, length, writable);
        return mapping;
    }

    /** Lets the adapter reach whatever memory the process has in a range, now or later. */
    Mapping mapOnDemand(long start, long length) {

        Mapping mapping = context.device.iommu.map(client, start, length);
        mappings.add(mapping);
        mapping.followAddresses();
        return mapping;
    }

    /** Runs a command in the name of the context. */
    void run(int opcode, Flyweight<?> in) {
        card.run(context.uid(), opcode, in);
    }

    <T extends Flyweight<T>> T run(int opcode, Flyweight<?> in, T out) {
        return card.run(context.uid(), opcode, in, out);
    }

    /** Ends the request, whether it has worked or not. */
    void finish() {
        mappings.forEach(context.device.iommu::unmap);
        client.copyOut(address, attributes.array());
    }

    private int place(int id) {
        int at = find(id);
        if (at < 0) {
            throw Errno.invalid("attribute 0x" + Integer.toHexString(id) + " is missing");
        }
        return at;
    }

    private int find(int id) {
        for (int at = 0; at < attributes.capacity(); at += ATTRIBUTE) {
            if (attributes.getChar(at) == id) {
                return at;
            }
        }
        return -1;
    }
}
