package org.hcaemu.cli.net;

import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a socket's address as a user writes it. */
final class SocketAddresses {
    private static final Pattern INTERNET = Pattern.compile("(?:(?:\\[([^\\]]+)]|([^:/\\[\\]]*)):)?(\\d+)");
    private static final int MAX_PORT = 65_535;

    private SocketAddresses() {}

    /** {@code PORT} on loopback, {@code HOST:PORT}, {@code [IPV6]:PORT}, or else the path of a Unix socket. */
    static SocketAddress parse(String text) throws UnknownHostException {
        boolean path = text.contains("/")
                || !(text.contains(":") || INTERNET.matcher(text).matches());
        return path ? UnixDomainSocketAddress.of(text) : parseInternet(text);
    }

    static InetSocketAddress parseInternet(String text) throws UnknownHostException {
        Matcher matcher = INTERNET.matcher(text.strip());
        if (!matcher.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not PORT, HOST:PORT or [IPV6]:PORT");
        }
        BigInteger port = new BigInteger(matcher.group(3));
        if (port.signum() == 0 || port.compareTo(BigInteger.valueOf(MAX_PORT)) > 0) {
            throw new IllegalArgumentException("a port is from 1 to " + MAX_PORT + ", not " + port);
        }
        String host = matcher.group(1) != null ? matcher.group(1) : matcher.group(2);
        boolean local = host == null || host.isEmpty();
        return new InetSocketAddress(
                local ? InetAddress.getLoopbackAddress() : InetAddress.getByName(host), port.intValue());
    }

    /** The family to open a socket in, so that an IPv4 address gets a plain IPv4 socket. */
    static ProtocolFamily family(SocketAddress address) {
        if (address instanceof InetSocketAddress internet) {
            return internet.getAddress() instanceof Inet6Address
                    ? StandardProtocolFamily.INET6
                    : StandardProtocolFamily.INET;
        }
        return StandardProtocolFamily.UNIX;
    }
}
