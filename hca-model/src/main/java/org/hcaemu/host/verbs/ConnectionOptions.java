package org.hcaemu.host.verbs;

import java.util.Set;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.hcaemu.host.Checks;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.subnet.Partitions;

/** The attributes of one end of a connection, or of the path of an address handle. The setters check, and chain. */
public final class ConnectionOptions {
    /** The Q_Key of a UD QP unless another is set. */
    public static final int DEFAULT_QKEY = 0x11111111;

    static final int DEFAULT_MTU = 1024;

    private static final int DEFAULT_GID = -1;
    private static final int FIRST_UDP_PORT = 0xc000;
    private static final int LAST_UDP_PORT = 0xffff;
    private static final int SMALLEST_MTU = 256;

    int mtu = PathMtu.BYTES_1024;
    int sendPsn;
    int timeout = 14;
    int retryCount = 7;
    int rnrRetry = 7;
    int minRnrTimer = 12;
    int maxRdAtomic = 16;
    int maxDestRdAtomic = 16;
    int qkey = DEFAULT_QKEY;
    int trafficClass;
    int flowLabel;
    int hopLimit = 64;
    int priority;
    int serviceLevel;
    int pkeyIndex;
    boolean global;
    Set<Access> access = Access.ALL;
    Consumer<QpContext> edit = context -> {};
    private int sourceGid = DEFAULT_GID;

    public ConnectionOptions() {}

    /** The path MTU: 256, 512, 1024 (the default), 2048 or 4096 bytes. */
    public ConnectionOptions mtu(int bytes) {
        if (!BitUtil.isPowerOfTwo(bytes) || bytes < SMALLEST_MTU || bytes > 4096) {
            throw new IllegalArgumentException("the path MTU is 256, 512, 1024, 2048 or 4096, not " + bytes);
        }
        mtu = PathMtu.BYTES_256 + Ring.logOf(bytes / SMALLEST_MTU);
        return this;
    }

    /** The first PSN that this end sends; 0 by default. The one that it expects is in the peer's endpoint. */
    public ConnectionOptions sendPsn(int psn) {
        sendPsn = Checks.within("sendPsn", psn, 0, 0xffffff);
        return this;
    }

    /** It waits for an acknowledgement 4.096 microseconds times 2 to this power, or for ever at 0; 14 by default. */
    public ConnectionOptions timeout(int exponent) {
        timeout = Checks.within("timeout", exponent, 0, 31);
        return this;
    }

    /** How often it retransmits before it fails; 7 by default. */
    public ConnectionOptions retryCount(int count) {
        retryCount = Checks.within("retryCount", count, 0, 7);
        return this;
    }

    /** How often it retries a peer that has no receive posted. 7, the default, is for ever. */
    public ConnectionOptions rnrRetry(int count) {
        rnrRetry = Checks.within("rnrRetry", count, 0, 7);
        return this;
    }

    /** The code of the time that it tells a peer to wait when it has no receive; by default 12, which is 0.64 ms. */
    public ConnectionOptions minRnrTimer(int code) {
        minRnrTimer = Checks.within("minRnrTimer", code, 0, 31);
        return this;
    }

    /** The READs and atomics that it may have outstanding, rounded down to a power of two; 16 by default. */
    public ConnectionOptions maxRdAtomic(int count) {
        maxRdAtomic = Checks.within("maxRdAtomic", count, 1, 128);
        return this;
    }

    /** The READs and atomics that the peer may have outstanding, rounded up to a power of two; 16 by default. */
    public ConnectionOptions maxDestRdAtomic(int count) {
        maxDestRdAtomic = Checks.within("maxDestRdAtomic", count, 1, 128);
        return this;
    }

    /** What the peer may do through this QP, if the key allows it too; by default everything. */
    public ConnectionOptions access(Set<Access> rights) {
        access = Set.copyOf(rights);
        return this;
    }

    /** What datagrams to a UD QP must carry. */
    public ConnectionOptions qkey(int key) {
        qkey = key;
        return this;
    }

    /** The entry of the {@link GidTable} that packets come from, which decides the RoCE version and the VLAN. */
    public ConnectionOptions sourceGid(int index) {
        sourceGid = Checks.within("sourceGid", index, 0, 255);
        return this;
    }

    public ConnectionOptions trafficClass(int value) {
        trafficClass = Checks.within("trafficClass", value, 0, 255);
        return this;
    }

    public ConnectionOptions flowLabel(int value) {
        flowLabel = Checks.within("flowLabel", value, 0, 0xfffff);
        return this;
    }

    /** The TTL or hop limit; 64 by default. */
    public ConnectionOptions hopLimit(int value) {
        hopLimit = Checks.within("hopLimit", value, 0, 255);
        return this;
    }

    /** The priority in the VLAN tag. */
    public ConnectionOptions priority(int value) {
        priority = Checks.within("priority", value, 0, 7);
        return this;
    }

    /** On InfiniBand, the service level. */
    public ConnectionOptions serviceLevel(int value) {
        serviceLevel = Checks.within("serviceLevel", value, 0, 15);
        return this;
    }

    /** On InfiniBand, the entry of the port's partition table that the QP is in; 0 by default. */
    public ConnectionOptions pkeyIndex(int index) {
        pkeyIndex = Checks.within("pkeyIndex", index, 0, Partitions.SIZE - 1);
        return this;
    }

    /** On InfiniBand, whether packets have a GRH. By default only multicasts do. Both ends must agree. */
    public ConnectionOptions global(boolean on) {
        global = on;
        return this;
    }

    /** Changes anything in the context just before each transition's command. */
    @Internal
    public ConnectionOptions edit(Consumer<QpContext> change) {
        edit = change;
        return this;
    }

    int mtuBytes() {
        return SMALLEST_MTU << (mtu - PathMtu.BYTES_256);
    }

    int sourceIndex(GidTable gids) {
        return sourceGid == DEFAULT_GID ? gids.defaultIndex() : sourceGid;
    }

    /** Both ends of a connection get the same port, and different connections mostly different ones. */
    int udpPort(GidTable gids, Gid peer, int flow) {
        GidEntry source = gids.get(sourceIndex(gids));
        if (source.version() == GidEntry.Version.V1) {
            return 0;
        }
        if (source.gid().isIpv4() != peer.isIpv4()) {
            throw new IllegalArgumentException("RoCE v2 can't reach " + peer + " from " + source.gid());
        }
        return FIRST_UDP_PORT + Math.floorMod(flowLabel == 0 ? flow : flowLabel, LAST_UDP_PORT - FIRST_UDP_PORT + 1);
    }
}
