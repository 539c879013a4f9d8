package org.hcaemu.cli.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;

/** QEMU's {@code dgram} framing over UDP: one frame in each datagram. Only the remote host's datagrams are heard. */
final class DatagramTransport implements FrameTransport {
    private static final int RECEIVE_BUFFER = 4 << 20;

    private final DatagramChannel channel;
    private final InetSocketAddress remote;

    private DatagramTransport(DatagramChannel channel, InetSocketAddress remote) {
        this.channel = channel;
        this.remote = remote;
    }

    static DatagramTransport open(String addresses) throws IOException {
        String[] ends = addresses.split(",", -1);
        if (ends.length != 2) {
            throw new IllegalArgumentException("expected two UDP addresses, as in dgram:5001,5002");
        }
        InetSocketAddress local = SocketAddresses.parseInternet(ends[0]);
        InetSocketAddress remote = SocketAddresses.parseInternet(ends[1]);
        if (local.equals(remote) || remote.getAddress().isMulticastAddress()) {
            throw new IllegalArgumentException("the remote address must be one other socket's");
        }
        if (!SocketAddresses.family(local).equals(SocketAddresses.family(remote))) {
            throw new IllegalArgumentException("one address is IPv4 and the other IPv6");
        }
        if (local.getAddress().isLoopbackAddress() && !remote.getAddress().isLoopbackAddress()) {
            throw new IllegalArgumentException("loopback cannot reach another host: give the local end as HOST:PORT");
        }
        DatagramChannel channel = DatagramChannel.open(SocketAddresses.family(local));
        try {
            channel.setOption(StandardSocketOptions.SO_RCVBUF, RECEIVE_BUFFER).bind(local);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
        return new DatagramTransport(channel, remote);
    }

    @Override
    public void receive(ByteBuffer frame) throws IOException {
        if (!(channel.receive(frame) instanceof InetSocketAddress from
                && from.getAddress().equals(remote.getAddress()))) {
            frame.clear();
        }
    }

    @Override
    public void send(ByteBuffer frame) {
        try {
            channel.send(frame, remote);
        } catch (IOException e) {
            frame.position(frame.limit()); // too long for UDP, or no route: lost
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
