package org.hcaemu.fabric;

import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.wire.NodeInfo;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.prm.wire.SwitchInfo;
import org.hcaemu.subnet.Mads;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.wire.Lids;

/**
 * A small subnet manager on the switch's port 0, which works by the same SMPs as any other. The adapter on port n gets
 * LID n, and the first block of groups reaches all ports. It has no administration: nobody can ask it for a path.
 */
final class SubnetSweeper {
    private static final int OWN_LID = SubnetSwitch.MOST_PORTS + 1;
    private static final int SUBNET_TIMEOUT = 18;

    // A request is repeated at a sixteenth of its age, within these bounds, so that even a wait with no limit ends.
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);
    private static final long OLDEST = TimeUnit.DAYS.toNanos(1);

    /** In place of the port behind which a node lies. */
    private static final int SWITCH = 0;

    private final SwitchAgent agent;
    private final Timetable timetable;
    private final Map<Long, Consumer<Smp>> waiting = new HashMap<>();
    private final Map<Integer, int[]> partitions = new HashMap<>();

    /** The ports that are on their way to being active. */
    private final BitSet raising = new BitSet();

    private int routedPorts;
    private long transactions;

    SubnetSweeper(SwitchAgent agent, Timetable timetable) {
        this.agent = agent;
        this.timetable = timetable;
        agent.host(this::receive);
        get(SWITCH, SubnetAttribute.PORT_INFO, 0, own -> set(SWITCH, addressed(own, OWN_LID), done -> {}));
    }

    /** Sets the P_Keys that the adapter on a port gets after the default one, when its link next comes up. */
    void partitions(int port, int[] pkeys) {
        partitions.put(port, pkeys.clone());
    }

    private void receive(Smp smp) {
        Consumer<Smp> next = smp.method() == MadMethod.TRAP ? trap -> sweep() : waiting.remove(smp.transactionId());
        if (next != null) {
            next.accept(smp);
        }
    }

    private void sweep() {
        get(SWITCH, SubnetAttribute.NODE_INFO, 0, node -> {
            int ports = Mads.valueOf(node, new NodeInfo()).numPorts();
            route(ports);
            IntStream.rangeClosed(1, ports).forEach(this::inspect);
        });
    }

    private void route(int ports) {
        if (ports == routedPorts) {
            return;
        }
        routedPorts = ports;
        for (int block = 0; block <= OWN_LID / ForwardingTables.LIDS_IN_BLOCK; block++) {
            Smp table = Mads.smp(MadMethod.SET, SubnetAttribute.LINEAR_FORWARDING_TABLE, block);
            for (int i = 0; i < ForwardingTables.LIDS_IN_BLOCK; i++) {
                int lid = block * ForwardingTables.LIDS_IN_BLOCK + i;
                int port = lid >= 1 && lid <= ports ? lid : lid == OWN_LID ? 0 : ForwardingTables.NO_PORT;
                table.mutableBuffer().putByte(Smp.DATA_OFFSET + i, (byte) port);
            }
            set(SWITCH, table, done -> {});
        }
        for (int position = 0; position <= ports / Character.SIZE; position++) {
            Smp groups = Mads.smp(
                    MadMethod.SET,
                    SubnetAttribute.MULTICAST_FORWARDING_TABLE,
                    position << ForwardingTables.POSITION_SHIFT);
            groups.mutableBuffer().setMemory(Smp.DATA_OFFSET, Smp.DATA_COUNT, (byte) -1);
            set(SWITCH, groups, done -> {});
        }
        Smp info = Mads.smp(MadMethod.SET, SubnetAttribute.SWITCH_INFO, 0);
        Mads.valueOf(info, new SwitchInfo()).linearFdbTop(OWN_LID).portStateChange(true);
        set(SWITCH, info, done -> {});
    }

    /** The switch's end becomes active first, so that an adapter that is active can be reached. */
    private void inspect(int port) {
        get(SWITCH, SubnetAttribute.PORT_INFO, port, outlet -> {
            if (stateOf(outlet) == PortState.INIT && !raising.get(port)) {
                raising.set(port);
                raise(SWITCH, port, () -> {
                    raising.clear(port);
                    set(port, partitionsOf(port), done -> raise(port, 1, () -> {}));
                });
            }
        });
    }

    /** Takes a node's port a state further, until it is active or down. A lost answer so does no harm. */
    private void raise(int node, int port, Runnable then) {
        get(node, SubnetAttribute.PORT_INFO, port, found -> {
            int state = stateOf(found);
            if (found.status() != MadStatus.OK || state == PortState.DOWN || state == PortState.ACTIVE) {
                then.run();
                return;
            }
            Smp next = addressed(found, node);
            Mads.valueOf(next, new PortInfo()).portState(state + 1);
            set(node, next, done -> raise(node, port, then));
        });
    }

    private Smp partitionsOf(int port) {
        Smp table = Mads.smp(MadMethod.SET, SubnetAttribute.PKEY_TABLE, 0);
        int[] more = partitions.getOrDefault(port, new int[0]);
        for (int i = 0; i <= more.length; i++) {
            int pkey = i == 0 ? Partitions.DEFAULT : more[i - 1];
            table.mutableBuffer().putChar(Smp.DATA_OFFSET + i * Character.BYTES, (char) pkey, ByteOrder.BIG_ENDIAN);
        }
        return table;
    }

    private static int stateOf(Smp portInfo) {
        return Mads.valueOf(portInfo, new PortInfo()).portState();
    }

    /** Turns a PortInfo that was read into one that gives the port a LID, and changes no state. */
    private static Smp addressed(Smp found, int lid) {
        Mads.valueOf(found, new PortInfo())
                .lid(lid)
                .masterSmLid(OWN_LID)
                .subnetTimeout(SUBNET_TIMEOUT)
                .portState(0)
                .portPhysicalState(0);
        return found;
    }

    private void get(int node, int attribute, int modifier, Consumer<Smp> then) {
        ask(node, Mads.smp(MadMethod.GET, attribute, modifier), then);
    }

    private void set(int node, Smp smp, Consumer<Smp> then) {
        ask(node, smp.method(MadMethod.SET), then);
    }

    private void ask(int node, Smp smp, Consumer<Smp> then) {
        smp.mgmtClass(MadClass.SUBNET_DIRECTED)
                .returning(false)
                .status(MadStatus.OK)
                .hopPointer(0)
                .hopCount(node == SWITCH ? 0 : 1)
                .drSlid(Lids.PERMISSIVE)
                .drDlid(Lids.PERMISSIVE)
                .transactionId(++transactions);
        smp.mutableBuffer().putByte(Smp.INITIAL_PATH_OFFSET + 1, (byte) node);
        waiting.put(smp.transactionId(), then);
        send(smp, node, 0);
    }

    /** Only what crosses a link can be lost. */
    private void send(Smp smp, int node, long age) {
        agent.submit(new Smp().allocate().copy(smp));
        if (node != SWITCH) {
            long pause = Math.min(Math.max(age / 16, SHORTEST_PAUSE), LONGEST_PAUSE);
            timetable.after(pause, () -> {
                boolean linked = Objects.requireNonNull(agent.port(node)).state() != PortState.DOWN;
                if (linked && age < OLDEST && waiting.containsKey(smp.transactionId())) {
                    send(smp, node, age + pause);
                } else {
                    waiting.remove(smp.transactionId());
                }
            });
        }
    }
}
