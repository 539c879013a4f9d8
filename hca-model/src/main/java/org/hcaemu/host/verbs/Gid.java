package org.hcaemu.host.verbs;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;

/** A RoCE address of 128 bits: an IPv6 address, or an IPv4 one as {@code ::ffff:a.b.c.d}. */
public record Gid(long high, long low) {
    private static final long IPV4_MAPPED = 0xffffL << Integer.SIZE;
    private static final Pattern LITERAL =
            Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|[0-9a-fA-F]*:[0-9a-fA-F:.]*");

    /** Parses an IPv4 or IPv6 address, such as {@code 192.0.2.1} or {@code fe80::1}. */
    public static Gid parse(String text) {
        String complaint = "'" + text + "' is not an IPv4 or IPv6 address";
        if (!LITERAL.matcher(text).matches()) {
            throw new IllegalArgumentException(complaint);
        }
        try {
            // The brackets keep a bad literal from being looked up as a name.
            String literal = text.contains(":") ? "[" + text + "]" : text;
            ByteBuffer bytes = ByteBuffer.wrap(InetAddress.getAllByName(literal)[0].getAddress());
            return bytes.remaining() == Integer.BYTES
                    ? ipv4(bytes.getInt())
                    : new Gid(bytes.getLong(), bytes.getLong());
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(complaint, e);
        }
    }

    /** The GID of an IPv4 address, whose first byte is the most significant. */
    public static Gid ipv4(int address) {
        return new Gid(0, IPV4_MAPPED | Integer.toUnsignedLong(address));
    }

    /** The link-local address that IPv6 derives from a MAC address. */
    public static Gid linkLocal(long mac) {
        long interfaceId = ((mac >>> 24) << 40) | (0xfffeL << 24) | (mac & 0xffffff);
        return new Gid(0xfe80L << 48, interfaceId ^ (0x02L << 56));
    }

    public boolean isIpv4() {
        return high == 0 && (low & (-1L << Integer.SIZE)) == IPV4_MAPPED;
    }

    public boolean isMulticast() {
        return isIpv4() ? ((int) low >>> 28) == 0xe : (high >>> 56) == 0xff;
    }

    /** The Ethernet group that carries this multicast group. */
    long multicastMac() {
        return isIpv4() ? 0x01005e000000L | (low & 0x7fffff) : 0x333300000000L | (low & 0xffffffffL);
    }

    byte[] bytes() {
        return ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
    }

    @Override
    public String toString() {
        try {
            return InetAddress.getByAddress(bytes()).getHostAddress();
        } catch (UnknownHostException e) {
            throw new AssertionError("16 bytes are an address", e);
        }
    }
}
