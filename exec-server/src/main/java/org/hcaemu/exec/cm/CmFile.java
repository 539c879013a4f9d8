package org.hcaemu.exec.cm;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.EventPipe;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Call;
import org.hcaemu.exec.process.Client;
import org.hcaemu.exec.process.DeviceFile;
import org.hcaemu.prm.wire.CmRejectReason;
import org.jspecify.annotations.Nullable;

/** An event channel. Its events stay in the server; its pipe holds bytes exactly while there are any. */
final class CmFile implements DeviceFile {
    private static final int LONGEST_COMMAND = 1024;
    private static final int MOST_SIGNALS = 64;
    private static final int ROUTE_ANSWER = 200;

    private static final int PS_IPOIB = 0x2;
    private static final int PS_TCP = 0x106;
    private static final int PS_UDP = 0x111;
    private static final int PS_IB = 0x13f;

    private static final int OPTION_TOS = 0;
    private static final int OPTION_REUSEADDR = 1;
    private static final int OPTION_AFONLY = 2;
    private static final int OPTION_ACK_TIMEOUT = 3;
    private static final int COMM_EST = 4;

    /** The commands, in the order of their numbers. */
    private enum Command {
        CREATE_ID,
        DESTROY_ID,
        BIND_IP,
        RESOLVE_IP,
        RESOLVE_ROUTE,
        QUERY_ROUTE,
        CONNECT,
        LISTEN,
        ACCEPT,
        REJECT,
        DISCONNECT,
        INIT_QP_ATTR,
        GET_EVENT,
        GET_OPTION,
        SET_OPTION,
        NOTIFY,
        JOIN_IP_MCAST,
        LEAVE_MCAST,
        MIGRATE_ID,
        QUERY,
        BIND,
        RESOLVE_ADDR,
        JOIN_MCAST
    }

    /** A multicast group that an ID has joined. */
    private static final class Membership {
        final CmEvent joined;
        boolean read;

        Membership(CmEvent joined) {
            this.joined = joined;
        }
    }

    /** Takes a command's answer, which is cut or padded to the room that the library has. */
    private record Answer(Client client, long address, int room) {
        void give(StructWriter result) {
            client.copyOut(address, Arrays.copyOf(result.toArray(), room));
        }
    }

    final CmDevice device;

    private final EventPipe pipe;
    private final Deque<CmEvent> events = new ArrayDeque<>();
    private final Map<Integer, Membership> groups = new HashMap<>();

    CmFile(CmDevice device) {
        this.device = device;
        pipe = device.files.pipeOf(this, 1, this::release);
    }

    int reader() {
        return pipe.reader();
    }

    @Override
    public long deviceNumber() {
        return DeviceFile.numberOf(CmDevice.MAJOR, CmDevice.MINOR);
    }

    void add(CmEvent event) {
        events.add(event);
        // Each event wakes those who wait for an edge.
        if (pipe.unread() >= MOST_SIGNALS) {
            pipe.withdraw(signal -> true);
        }
        pipe.add(new byte[1]);
    }

    long waitingRequests(CmId listener) {
        return events.stream().filter(event -> event.counted().equals(listener)).count();
    }

    @Override
    public void write(Call call, long address, long length) {
        StructReader in =
                new StructReader(call.client().copyIn(address, Errno.within("the length", length, 0, LONGEST_COMMAND)));
        Command command = Command.values()[Errno.within("the command", in.u32(), 0, Command.values().length - 1L)];
        call.name("RDMA CM's " + command);
        int room = in.skip(2).u16();
        try {
            run(command, in, call.client(), room);
        } finally {
            signal();
        }
    }

    /** A process that waits takes a byte, so each call sets the pipe right again. */
    private void signal() {
        if (events.isEmpty()) {
            pipe.withdraw(signal -> true);
        } else if (pipe.unread() == 0) {
            pipe.add(new byte[1]);
        }
    }

    private void run(Command command, StructReader in, Client client, int room) {
        switch (command) {
            case CREATE_ID -> create(in.u64(), new Answer(client, in.u64(), room), in.u16(), in.u8());
            case DESTROY_ID ->
                new Answer(client, in.u64(), room).give(new StructWriter().u32(destroy(id(in)).eventsRead));
            case BIND_IP -> {
                IpEndpoint address = IpEndpoint.read(in.skip(8));
                id(in).bind(address);
            }
            case RESOLVE_IP -> {
                IpEndpoint from = IpEndpoint.read(in);
                IpEndpoint to = IpEndpoint.read(in);
                id(in).resolveAddress(from, to, TimeUnit.MILLISECONDS.toNanos(Math.max(1, in.u32())));
            }
            case RESOLVE_ROUTE -> id(in).resolveRoute();
            case QUERY_ROUTE ->
                new Answer(client, in.u64(), Math.min(room, ROUTE_ANSWER)).give(QpAttributes.routeOf(id(in)));
            case CONNECT -> connect(Terms.read(in), id(in));
            case LISTEN -> id(in).listen(in.u32());
            case ACCEPT -> accept(in.u64(), Terms.read(in), id(in));
            case REJECT -> reject(id(in), in.u8(), in.u8(), in.skip(2).bytes(Terms.PRIVATE_ROOM));
            case DISCONNECT -> id(in).requireConnection().disconnect();
            case INIT_QP_ATTR -> new Answer(client, in.u64(), room).give(QpAttributes.forState(id(in), in.u32()));
            case GET_EVENT -> take(new Answer(client, in.u64(), room));
            case SET_OPTION -> setOption(client, in.u64(), id(in), in);
            case NOTIFY -> {
                Connection connection = id(in).requireConnection();
                Errno.require(in.u32() == COMM_EST, "only IBV_EVENT_COMM_EST can be passed on");
                connection.establish();
            }
            case JOIN_IP_MCAST -> join(new Answer(client, in.u64(), room), in.u64(), IpEndpoint.read(in), id(in));
            case LEAVE_MCAST -> leave(new Answer(client, in.u64(), room), in.u32());
            case MIGRATE_ID -> {
                Answer answer = new Answer(client, in.u64(), room);
                int handle = in.u32();
                answer.give(new StructWriter()
                        .u32(device.files.get(client, in.u32(), CmFile.class).handOver(handle, this).eventsRead));
            }
            // librdmacm probes for AF_IB with this, and without it keeps to the commands above.
            case BIND -> throw Errno.expected(Errno.EOPNOTSUPP);
            case GET_OPTION, QUERY, RESOLVE_ADDR, JOIN_MCAST -> throw Errno.missing("AF_IB");
        }
    }

    private CmId id(StructReader in) {
        return id(in.u32());
    }

    private CmId id(int handle) {
        CmId id = device.ids.get(handle);
        if (id == null || !id.file.equals(this)) {
            throw new Errno(id == null ? Errno.ENOENT : Errno.EINVAL, "the channel has no ID " + handle);
        }
        return id;
    }

    private void create(long uid, Answer answer, int portSpace, int qpType) {
        Transport transport =
                switch (portSpace) {
                    case PS_TCP -> Transport.RC;
                    case PS_UDP, PS_IPOIB -> Transport.UD;
                    case PS_IB -> Transport.of(qpType);
                    default -> throw Errno.invalid("there is no port space " + portSpace);
                };
        answer.give(new StructWriter().u32(new CmId(this, uid, portSpace, transport).handle));
    }

    /** The requests that a listener has not read go with it. */
    private CmId destroy(CmId id) {
        for (CmEvent event : List.copyOf(events)) {
            if (event.counted().equals(id) && !event.id().equals(id)) {
                event.id().destroy();
            }
        }
        events.removeIf(event -> event.counted().equals(id));
        groups.values().removeIf(group -> group.joined.id().equals(id));
        id.destroy();
        return id;
    }

    private static void connect(@Nullable Terms terms, CmId id) {
        if (terms == null) {
            throw Errno.invalid("there are no parameters");
        }
        id.connect(terms);
    }

    private static void accept(long uid, @Nullable Terms terms, CmId id) {
        id.requireConnection().accept(terms);
        if (terms != null) {
            id.uid = uid;
        }
    }

    private static void reject(CmId id, int length, int reason, byte[] data) {
        Errno.require(
                reason == 0
                        || reason == CmRejectReason.CONSUMER_DEFINED
                        || reason == CmRejectReason.VENDOR_OPTION_NOT_SUPPORTED,
                "a program cannot give this reason");
        id.requireConnection()
                .reject(reason == 0 ? CmRejectReason.CONSUMER_DEFINED : reason, Terms.of(Arrays.copyOf(data, length)));
    }

    private void take(Answer answer) {
        CmEvent event = events.peekFirst();
        if (event == null) {
            throw Errno.expected(Errno.EAGAIN);
        }
        answer.give(event.write());
        events.removeFirst();
        event.counted().eventsRead++;
        groups.values().forEach(group -> group.read |= group.joined.equals(event));
    }

    private static void setOption(Client client, long address, CmId id, StructReader in) {
        Errno.refuseIf(in.u32() != 0, "setting a path record");
        int option = in.u32();
        int length = option == OPTION_TOS || option == OPTION_ACK_TIMEOUT ? Byte.BYTES : Integer.BYTES;
        Errno.within("the option's length", in.u32(), length, length);
        int value = new StructReader(Arrays.copyOf(client.copyIn(address, length), Integer.BYTES)).u32();
        switch (option) {
            case OPTION_TOS -> id.trafficClass = value;
            case OPTION_REUSEADDR -> id.reusesAddress = value != 0;
            case OPTION_AFONLY -> id.oneFamily = value != 0;
            case OPTION_ACK_TIMEOUT -> id.ackTimeout = value;
            default -> throw new Errno(Errno.ENOSYS, "there is no option " + option);
        }
    }

    private void join(Answer answer, long uid, IpEndpoint group, CmId id) {
        CmEvent joined = id.join(group, uid);
        int handle = device.nextGroup();
        groups.put(handle, new Membership(joined));
        answer.give(new StructWriter().u32(handle));
        add(joined);
    }

    private void leave(Answer answer, int handle) {
        Membership group = groups.remove(handle);
        if (group == null) {
            throw new Errno(Errno.ENOENT, "the channel has no multicast group " + handle);
        }
        events.remove(group.joined);
        answer.give(new StructWriter().u32(group.read ? 1 : 0));
    }

    /** Moves an ID to another channel, with its events, its groups, and the requests that it has not read. */
    private CmId handOver(int handle, CmFile to) {
        CmId id = id(handle);
        List<CmEvent> moved =
                events.stream().filter(event -> event.counted().equals(id)).toList();
        events.removeAll(moved);
        for (CmEvent event : moved) {
            event.id().file = to;
            to.add(event);
        }
        for (Integer group : List.copyOf(groups.keySet())) {
            if (Objects.requireNonNull(groups.get(group)).joined.id().equals(id)) {
                to.groups.put(group, groups.remove(group));
            }
        }
        id.file = to;
        signal();
        return id;
    }

    private void release() {
        List<CmId> own = new ArrayList<>();
        device.ids.forEachInt((handle, id) -> own.add(id));
        own.stream().filter(id -> id.file.equals(this)).forEach(CmId::destroy);
    }
}
