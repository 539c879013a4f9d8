package org.hcaemu.exec.card;

import java.nio.ByteOrder;
import java.util.Map;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.DriverOptions;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.capability.RoceCapabilities;
import org.hcaemu.prm.command.AdapterIdentity;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.command.NicVportContext;
import org.hcaemu.prm.command.NopOut;
import org.hcaemu.prm.command.QueryAdapterIn;
import org.hcaemu.prm.command.QueryAdapterOut;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextOut;
import org.hcaemu.prm.mkey.DeviceMemoryCapabilities;
import org.hcaemu.prm.mkey.OdpCapabilities;
import org.hcaemu.subnet.Agent;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;

/** An adapter under the bundled driver, with its port up and its addresses set. */
public final class Card {
    /** The user context of the server's own commands. */
    public static final int KERNEL = 0;

    /** The GID entries of RoCE, as in a guest: the link-local address, then the IPv4 one, each in v1 and v2. */
    private static final int ROCE_GIDS = 4;

    /** The PCI device ID of a ConnectX-5. */
    public static final int PCI_DEVICE = 0x1017;

    public static final int PKEY = 0xffff;

    /** The smallest round MTU of IP that carries RoCE's 4096, and the bytes that Ethernet adds. */
    private static final int MTU = 4200 + 22;
    /** The driver's RAM lies below the addresses of any mapping. */
    private static final DriverOptions OPTIONS = DriverOptions.defaults().withAddressBits(39);

    private final String name;
    private final int index;
    private final Bus bus;
    private final RdmaDevice device;
    private final GeneralCapabilities capabilities;
    private final RoceCapabilities roce;
    private final OdpCapabilities paging;
    private final @Nullable Nic nic;
    private final Gid address;
    private final long guid;
    private final Queues queues;
    private final Doorbells doorbells;
    private final Neighbours neighbours;
    private int keyVariant;
    private @Nullable KeyChanges keyChanges;

    /**
     * Brings an adapter up.
     *
     * @param name the source of its events
     * @param known the MAC addresses or LIDs of the server's adapters, to which this one adds its own
     */
    public Card(String name, int index, Bus bus, Trace trace, Gid address, Map<Gid, Long> known) {
        this.name = name;
        this.index = index;
        this.bus = bus;
        this.address = address;
        device = RdmaDevice.open(bus, OPTIONS, trace);
        capabilities = device.capabilities();
        roce = device.driver().firmware().capabilities(CapabilityType.ROCE, new RoceCapabilities());
        paging = device.driver().firmware().capabilities(CapabilityType.ODP, new OdpCapabilities());
        if (device.link() == LinkLayer.INFINIBAND) {
            nic = null;
            device.joinSubnet();
            known.put(address, (long) device.infiniband().lid());
        } else {
            nic = Nic.open(device);
            nic.port().mtu(MTU);
            device.gids().add(new GidEntry(address, GidEntry.Version.V1));
            device.gids().add(new GidEntry(address, GidEntry.Version.V2));
            known.put(address, device.mac());
        }
        guid = vport().nodeGuid();
        queues = new Queues(device.driver().events());
        doorbells = new Doorbells(bus.bar());
        neighbours = new Neighbours(nic, device.driver(), address, known);
    }

    public String name() {
        return name;
    }

    /** The number in {@code mlx5_0}. */
    public int index() {
        return index;
    }

    public RdmaDevice device() {
        return device;
    }

    public GeneralCapabilities capabilities() {
        return capabilities;
    }

    public boolean isInfiniband() {
        return nic == null;
    }

    /** The entries of the GID table that are set. */
    public int gidCount() {
        return isInfiniband() ? 1 : ROCE_GIDS;
    }

    public int gidTableSize() {
        return isInfiniband() ? Agent.GUIDS : roce.roceAddressTableSize();
    }

    public int partitionCount() {
        return isInfiniband() ? Partitions.SIZE : 1;
    }

    public OdpCapabilities paging() {
        return paging;
    }

    /** The variant byte for a new key. It changes each time, so that a stale key seldom works. */
    public int nextKeyVariant() {
        keyVariant = (keyVariant + 1) % (1 << Byte.SIZE);
        return keyVariant;
    }

    public int deviceMemoryBytes() {
        return device.driver()
                .firmware()
                .capabilities(CapabilityType.DEV_MEM, new DeviceMemoryCapabilities())
                .maxMemicSize();
    }

    public boolean isUp() {
        return nic == null ? device.infiniband().isActive() : nic.port().isUp();
    }

    /** Its IPv4 address. */
    public Gid address() {
        return address;
    }

    public long guid() {
        return guid;
    }

    public Queues queues() {
        return queues;
    }

    public Doorbells doorbells() {
        return doorbells;
    }

    public Neighbours neighbours() {
        return neighbours;
    }

    public KeyChanges keyChanges() {
        if (keyChanges == null) {
            keyChanges = new KeyChanges(device);
        }
        return keyChanges;
    }

    /** An entry of the GID table. */
    public GidEntry gid(int entry) {
        if (entry < 0 || entry >= gidCount()) {
            throw new Errno(
                    Errno.ENODATA, "GID entry " + entry + " is empty; the entries are 0 to " + (gidCount() - 1));
        }
        return device.gids().get(entry);
    }

    /** Its IP address of a family. On InfiniBand it has only that of IPv4. */
    public Gid ip(boolean ipv4) {
        return ipv4 || isInfiniband() ? address : gid(1).gid();
    }

    /** The entry from which an IP address is reached: in RoCE v2, or InfiniBand's only one. -1 if it is not its own. */
    public int gidIndex(Gid gid) {
        if (isInfiniband()) {
            return gid.equals(address) ? 0 : -1;
        }
        for (int entry = 0; entry < ROCE_GIDS; entry++) {
            if (gid(entry).version() == GidEntry.Version.V2 && gid(entry).gid().equals(gid)) {
                return entry;
            }
        }
        return -1;
    }

    public NicVportContext vport() {
        return run(
                        KERNEL,
                        QueryNicVportContextIn.OPCODE,
                        new QueryNicVportContextIn().allocate(),
                        new QueryNicVportContextOut())
                .nicVportContext();
    }

    public AdapterIdentity identity() {
        return run(KERNEL, QueryAdapterIn.OPCODE, new QueryAdapterIn().allocate(), new QueryAdapterOut())
                .queryAdapterStruct();
    }

    /** The start of the init segment, with the firmware's version. */
    public InitSegment versions() {
        InitSegment segment = new InitSegment().allocate();
        segment.mutableBuffer().putLong(0, bus.bar().read(0, Long.BYTES), ByteOrder.LITTLE_ENDIAN);
        return segment;
    }

    /** The free-running clock, in cycles. */
    public long cycles() {
        return Long.reverseBytes(bus.bar().read(InitSegment.INTERNAL_TIMER_OFFSET, Long.BYTES));
    }

    /** Handles interrupts, doorbells and ARP, and returns how much there was. */
    public int doWork() {
        int work = device.driver().interrupts().doWork() + doorbells.forward() + neighbours.doWork();
        // The bundled verbs keep a copy of each asynchronous event, which nobody here wants.
        while (device.pollAsyncEvent() != null) {
            work++;
        }
        return work;
    }

    /** Runs a command that has no output. */
    public void run(int uid, int opcode, Flyweight<?> in) {
        run(uid, opcode, in, new NopOut());
    }

    /** Runs a command for a user context, and fails with the error number that Linux gives its status. */
    public <T extends Flyweight<T>> T run(int uid, int opcode, Flyweight<?> in, T out) {
        new CommandIn().wrap(in.buffer(), 0).opcode(opcode).uid(uid);
        try {
            return device.driver().commands().execute(in, out);
        } catch (CommandException failure) {
            throw new Errno(errnoOf(failure.status()), String.valueOf(failure.getMessage()));
        }
    }

    /** Runs a command as it is, whatever its status. */
    public void runRaw(DirectBuffer in, MutableDirectBuffer out) {
        device.driver().commands().executeRaw(in, out);
    }

    private static int errnoOf(int status) {
        return switch (status) {
            case CommandStatus.RES_BUSY -> Errno.EBUSY;
            case CommandStatus.LIM_ERR -> Errno.ENOMEM;
            case CommandStatus.NO_RES_ERR -> Errno.EAGAIN;
            case CommandStatus.INT_ERR,
                    CommandStatus.BAD_SYS_STATE_ERR,
                    CommandStatus.BAD_INP_LEN_ERR,
                    CommandStatus.BAD_OUTP_LEN_ERR -> Errno.EIO;
            default -> Errno.EINVAL;
        };
    }
}
