package org.hcaemu.exec.cm;

import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.verbs.Gid;

/** An IP address and a port. An IPv4 address is held as its GID. */
record IpEndpoint(int family, Gid ip, int port, int scope) {
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final IpEndpoint NONE = new IpEndpoint(0, new Gid(0, 0), 0, 0);

    /** The room of a {@code struct sockaddr_in6}, in which the calls have either kind. */
    private static final int SIZE = 28;

    static IpEndpoint read(StructReader from) {
        StructReader in = new StructReader(from.bytes(SIZE));
        int family = in.u16();
        int port = Character.reverseBytes((char) in.u16());
        return switch (family) {
            case 0 -> NONE;
            case AF_INET -> new IpEndpoint(family, Gid.ipv4(Integer.reverseBytes(in.u32())), port, 0);
            case AF_INET6 -> new IpEndpoint(family, Route.readGid(in.skip(4)), port, in.u32());
            default -> throw new Errno(Errno.EAFNOSUPPORT, "an address is of IPv4 or IPv6");
        };
    }

    /** The wildcard address of a family. */
    static IpEndpoint any(int family) {
        return new IpEndpoint(family, family == AF_INET ? Gid.ipv4(0) : NONE.ip, 0, 0);
    }

    StructWriter write(StructWriter to) {
        StructWriter out = new StructWriter().u16(family).u16(Character.reverseBytes((char) port));
        if (family == AF_INET) {
            out.u32(Integer.reverseBytes((int) ip.low()));
        } else {
            Route.writeGid(out.u32(0), ip).u32(scope);
        }
        return to.bytes(out.padTo(SIZE).toArray());
    }

    boolean isAny() {
        return ip.equals(any(family).ip);
    }

    /** Whether it is {@code ::1}, which no adapter has. */
    boolean isIpv6Loopback() {
        return ip.equals(new Gid(0, 1));
    }

    IpEndpoint withIp(Gid other) {
        return new IpEndpoint(family, other, port, scope);
    }

    IpEndpoint withPort(int other) {
        return new IpEndpoint(family, ip, other, scope);
    }

    @Override
    public String toString() {
        return ip + " port " + port;
    }
}
