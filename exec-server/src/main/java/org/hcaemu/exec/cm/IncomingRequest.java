package org.hcaemu.exec.cm;

import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.prm.wire.CmAttribute;
import org.hcaemu.prm.wire.CmIds;
import org.hcaemu.prm.wire.CmIpHeader;
import org.hcaemu.prm.wire.CmReq;
import org.hcaemu.prm.wire.CmSidrReq;
import org.jspecify.annotations.Nullable;

/** Finds the listener for a REQ or a SIDR_REQ, and gives it a new ID. */
final class IncomingRequest {
    private static final int IPV4 = 4;
    private static final int IPV6 = 6;

    private IncomingRequest() {}

    /** Puts the addresses before the program's bytes, as a request carries them. */
    static byte[] privateData(IpEndpoint source, IpEndpoint destination, Terms terms, int room) {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[room]);
        boolean four = source.family() == IpEndpoint.AF_INET;
        long mask = four ? Integer.toUnsignedLong(-1) : -1;
        new CmIpHeader()
                .wrap(bytes, 0)
                .ipVersion(four ? IPV4 : IPV6)
                .sourcePort(source.port())
                .sourceIpQword(0, source.ip().high())
                .sourceIpQword(1, source.ip().low() & mask)
                .destinationIpQword(0, destination.ip().high())
                .destinationIpQword(1, destination.ip().low() & mask);
        bytes.putBytes(CmIpHeader.SIZE, terms.privateData(room - CmIpHeader.SIZE));
        return bytes.byteArray();
    }

    /** Returns the new connection; or null, after telling the peer that nobody takes it. */
    static @Nullable Connection admit(CmDevice device, Gsi.Link link, Mad mad) {
        boolean datagrams = mad.header.attributeId() == CmAttribute.SIDR_REQ;
        CmReq req = mad.body(new CmReq());
        CmSidrReq sidr = mad.body(new CmSidrReq());
        long service = datagrams ? sidr.serviceId() : req.serviceId();
        byte[] data = datagrams
                ? sidr.getPrivateData(new byte[CmSidrReq.PRIVATE_DATA_COUNT])
                : req.getPrivateData(new byte[CmReq.PRIVATE_DATA_COUNT]);
        CmIpHeader header = new CmIpHeader().wrap(new UnsafeBuffer(data), 0);
        IpEndpoint peer = endpoint(header, header.sourceIpQword(0), header.sourceIpQword(1), header.sourcePort());
        IpEndpoint own = endpoint(header, header.destinationIpQword(0), header.destinationIpQword(1), (char) service);
        Transport transport = datagrams ? Transport.UD : Connection.transportOf(req);

        CmId listener = device.bindings.listener(service, own);
        boolean listens = listener != null && (listener.transport == Transport.UD) == datagrams;
        if (listener == null || !listens || !listener.hasBacklogRoom()) {
            int remoteId = mad.body(new CmIds()).localCommId();
            link.send(Connection.refusal(mad, remoteId, listens));
            return null;
        }
        CmId id = listener.spawn(transport, link, own, peer);
        Connection connection = new Connection(id, link, mad);
        id.announce(listener, connection, connection.offered(Arrays.copyOfRange(data, CmIpHeader.SIZE, data.length)));
        return connection;
    }

    private static IpEndpoint endpoint(CmIpHeader header, long high, long low, int port) {
        return header.ipVersion() == IPV4
                ? new IpEndpoint(IpEndpoint.AF_INET, Gid.ipv4((int) low), port, 0)
                : new IpEndpoint(IpEndpoint.AF_INET6, new Gid(high, low), port, 0);
    }
}
