package org.hcaemu.host.verbs;

import java.util.Map;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.RoceCapabilities;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.command.RoceL3Type;
import org.hcaemu.prm.command.RoceVersion;
import org.hcaemu.prm.command.SetRoceAddressIn;
import org.jspecify.annotations.Nullable;

/**
 * A port's source addresses. As under Linux, entries 0 and 1 are its link-local address in RoCE v1 and v2. An
 * InfiniBand port has entry 0 alone, which has the form of v1.
 */
public final class GidTable {
    /** Null on Ethernet. */
    final @Nullable InfinibandPort infiniband;

    private final Driver driver;
    private final int size;
    private final Int2ObjectHashMap<GidEntry> entries = new Int2ObjectHashMap<>();
    private int defaultIndex;

    GidTable(Driver driver) {
        this.driver = driver;
        size = driver.firmware()
                .capabilities(CapabilityType.ROCE, new RoceCapabilities())
                .roceAddressTableSize();
        infiniband = driver.link() == LinkLayer.INFINIBAND ? new InfinibandPort(driver) : null;
        if (infiniband != null) {
            entries.put(0, new GidEntry(infiniband.gid(), GidEntry.Version.V1));
            return;
        }
        enableRoce(true);
        add(new GidEntry(Gid.linkLocal(driver.mac()), GidEntry.Version.V1));
        defaultIndex = add(new GidEntry(Gid.linkLocal(driver.mac()), GidEntry.Version.V2));
    }

    /** Puts an entry in the first free place, unless it is there already, and returns its index. */
    public int add(GidEntry entry) {
        requireRoce();
        for (Map.Entry<Integer, GidEntry> present : entries.entrySet()) {
            if (same(present.getValue(), entry)) {
                return present.getKey();
            }
        }
        int index = IntStream.range(0, size)
                .filter(i -> !entries.containsKey(i))
                .findFirst()
                .orElseThrow(() -> new ExhaustedException(
                        ExhaustedException.Resource.GID_TABLE, size, "all " + size + " GID entries are taken"));
        SetRoceAddressIn in = input(index);
        boolean v2 = entry.version() == GidEntry.Version.V2;
        in.roceAddress()
                .sourceL3Address(entry.gid().bytes())
                .sourceMac(driver.mac())
                .vlanValid(entry.vlan() != GidEntry.NO_VLAN)
                .vlanId(Math.max(0, entry.vlan()))
                .roceVersion(v2 ? RoceVersion.V2 : RoceVersion.V1)
                .roceL3Type(v2 && !entry.gid().isIpv4() ? RoceL3Type.IPV6 : RoceL3Type.IPV4);
        driver.commands().execute(in);
        entries.put(index, entry);
        return index;
    }

    public GidEntry get(int index) {
        GidEntry entry = entries.get(index);
        if (entry == null) {
            throw new IllegalArgumentException(
                    "there is no GID entry " + index + "; the entries are " + new TreeSet<>(entries.keySet()));
        }
        return entry;
    }

    public void remove(int index) {
        requireRoce();
        get(index);
        driver.commands().execute(input(index));
        entries.remove(index);
    }

    /** The entry that connections and address handles use unless their options name another. */
    public int defaultIndex() {
        return defaultIndex;
    }

    public void defaultIndex(int index) {
        get(index);
        defaultIndex = index;
    }

    /** The port's address on its link. */
    long linkAddress() {
        return infiniband == null ? driver.mac() : infiniband.lid();
    }

    void close() {
        if (infiniband == null) {
            new TreeSet<>(entries.keySet()).forEach(this::remove);
            enableRoce(false);
        }
    }

    private void requireRoce() {
        if (infiniband != null) {
            throw new IllegalStateException("an InfiniBand port's GIDs are its subnet manager's to set");
        }
    }

    /** A record's own equals generates classes at its first call, which would slow every start. */
    private static boolean same(GidEntry one, GidEntry other) {
        return one.gid().high() == other.gid().high()
                && one.gid().low() == other.gid().low()
                && one.version() == other.version()
                && one.vlan() == other.vlan();
    }

    private static SetRoceAddressIn input(int index) {
        return new SetRoceAddressIn().allocate().opcode(SetRoceAddressIn.OPCODE).roceAddressIndex(index);
    }

    private void enableRoce(boolean on) {
        ModifyNicVportContextIn in = new ModifyNicVportContextIn().allocate().opcode(ModifyNicVportContextIn.OPCODE);
        in.fieldSelect().roceEn(true);
        in.nicVportContext().roceEn(on);
        driver.commands().execute(in);
    }
}
