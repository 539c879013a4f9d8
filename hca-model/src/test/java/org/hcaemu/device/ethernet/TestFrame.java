package org.hcaemu.device.ethernet;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Builds frames from the RFCs' layouts, with its own checksum, so that it is a check on the device's code. */
public final class TestFrame {
    public static final long BROADCAST = 0xffff_ffff_ffffL;
    public static final int FIN = 0x01;
    public static final int PSH = 0x08;
    public static final int ACK = 0x10;
    public static final int CWR = 0x80;
    private static final int TCP = 6;
    private static final int UDP = 17;

    private final int protocol;
    private final List<Integer> tags = new ArrayList<>();
    private long destinationMac = BROADCAST;
    private byte[] source = address("192.0.2.1");
    private byte[] destination = address("192.0.2.2");
    private int sourcePort = 1000;
    private int destinationPort = 2000;
    private int id = 7;
    private int sequence = 100;
    private int flags = ACK;
    private int fragment;
    private boolean checksums = true;
    private byte[] payload = pattern(0, 64);

    private TestFrame(int protocol) {
        this.protocol = protocol;
    }

    public static TestFrame tcp() {
        return new TestFrame(TCP);
    }

    public static TestFrame udp() {
        return new TestFrame(UDP);
    }

    /** Bytes {@code from} to {@code to} of an endless pattern. */
    public static byte[] pattern(int from, int to) {
        byte[] bytes = new byte[to - from];
        for (int i = from; i < to; i++) {
            bytes[i - from] = (byte) (i * 31 + i / 251);
        }
        return bytes;
    }

    /** The ones' complement sum of RFC 1071. */
    public static int sum(byte[] bytes, int from, int to, int start) {
        int sum = start;
        for (int i = from; i < to; i++) {
            sum += (bytes[i] & 0xff) << ((i - from) % 2 == 0 ? 8 : 0);
            sum = (sum & 0xffff) + (sum >>> 16);
        }
        return sum;
    }

    public TestFrame toMac(long mac) {
        destinationMac = mac;
        return this;
    }

    public TestFrame from(String ip, int port) {
        source = address(ip);
        sourcePort = port;
        return this;
    }

    public TestFrame to(String ip, int port) {
        destination = address(ip);
        destinationPort = port;
        return this;
    }

    public TestFrame toPort(int port) {
        destinationPort = port;
        return this;
    }

    public TestFrame ipv6() {
        return from("2001:db8::1", sourcePort).to("2001:db8::2", destinationPort);
    }

    public TestFrame vlan(int tci) {
        tags.add(0x8100 << 16 | tci);
        return this;
    }

    public TestFrame serviceVlan(int tci) {
        tags.add(0x88a8 << 16 | tci);
        return this;
    }

    public TestFrame numbered(int ipId, int tcpSequence, int tcpFlags) {
        id = ipId;
        sequence = tcpSequence;
        flags = tcpFlags;
        return this;
    }

    public TestFrame firstFragment() {
        fragment = 0x2000;
        return this;
    }

    public TestFrame withoutChecksums() {
        checksums = false;
        return this;
    }

    public TestFrame payload(byte[] bytes) {
        payload = bytes;
        return this;
    }

    public TestFrame payload(int length) {
        return payload(pattern(0, length));
    }

    public byte[] bytes() {
        boolean v4 = source.length == 4;
        int length = (protocol == TCP ? 20 : 8) + payload.length;
        ByteBuffer out = ByteBuffer.allocate(14 + 4 * tags.size() + (v4 ? 20 : 40) + length);
        out.putShort((short) (destinationMac >>> 32)).putInt((int) destinationMac);
        out.putShort((short) 0x0200).putInt(0xfe);
        tags.forEach(out::putInt);
        int ip = out.putShort((short) (v4 ? 0x0800 : 0x86dd)).position();
        if (v4) {
            out.putShort((short) 0x4500).putShort((short) (20 + length)).putShort((short) id);
            out.putShort((short) fragment).put((byte) 64).put((byte) protocol).putShort((short) 0);
        } else {
            out.putInt(0x6000_0000)
                    .putShort((short) length)
                    .put((byte) protocol)
                    .put((byte) 64);
        }
        int l4 = out.put(source).put(destination).position();
        out.putShort((short) sourcePort).putShort((short) destinationPort);
        if (protocol == TCP) {
            out.putInt(sequence)
                    .putInt(1)
                    .put((byte) 0x50)
                    .put((byte) flags)
                    .putShort((short) 512)
                    .putInt(0);
        } else {
            out.putShort((short) length).putShort((short) 0);
        }
        byte[] bytes = out.put(payload).array();
        if (checksums) {
            int sum = sum(bytes, l4 - 2 * source.length, bytes.length, protocol + length);
            out.putShort(l4 + (protocol == TCP ? 16 : 6), (short) ~sum);
            if (v4) {
                out.putShort(ip + 10, (short) ~sum(bytes, ip, l4, 0));
            }
        }
        return bytes;
    }

    private static byte[] address(String literal) {
        try {
            return InetAddress.getByName(literal).getAddress();
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
