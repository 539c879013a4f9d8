package org.hcaemu.fabric;

import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The frames that a fault has let pass while it waits for its first, from which it can say why that never came. */
final class Misses {
    private long frames;
    private long requests;
    private long responses;

    /** The packets that were of the right kind, but for another QP or with another PSN. */
    private long ofKind;

    private int lastQp;
    private long toQp;
    private int firstPsn;
    private int lastPsn;

    void note(Fault.Aim aim, @Nullable Packet packet) {
        frames++;
        if (packet == null) {
            return;
        }
        requests += Traffic.REQUEST.includes(packet) ? 1 : 0;
        responses += Traffic.RESPONSE.includes(packet) ? 1 : 0;
        if (aim.traffic().includes(packet)) {
            ofKind++;
            lastQp = packet.destinationQp;
            if (aim.takesQp(lastQp)) {
                firstPsn = toQp++ == 0 ? packet.psn : firstPsn;
                lastPsn = packet.psn;
            }
        }
    }

    /** Why a fault on this host's link has not struck, when so many frames have matched it. */
    String explain(Fault fault, String host, long matched) {
        Fault.Aim aim = fault.aim();
        String way = (aim.inbound() ? "to " : "from ") + host;
        if (matched > 0) {
            return "it waits for matching frame number " + fault.odds().first() + " " + way + ", and only " + matched
                    + " came";
        }
        if (frames == 0) {
            return "no frame " + way + " reached it. Packets between the QPs of one adapter loop back inside it, and"
                    + " a fault sees neither what was sent before it nor what an earlier fault drops";
        }
        if (toQp > 0) {
            return "the matching packets " + way + " had PSNs from " + firstPsn + " to " + lastPsn;
        }
        if (ofKind > 0) {
            return "the matching packets " + way + " went to other QPs, the last to 0x" + Integer.toHexString(lastQp)
                    + ". A fault names the QP that receives them";
        }
        String missed = "it met " + frames + (frames == 1 ? " frame " : " frames ") + way + ", and none of that kind";
        if (aim.traffic().isResponse()
                ? responses == 0 && requests > 0
                : aim.traffic().isRequest() && requests == 0 && responses > 0) {
            return missed + ". Only " + (requests > 0 ? "requests" : "responses") + " go that way, so aim it at the "
                    + (aim.inbound() ? "outbound" : "inbound") + " direction, or at the peer";
        }
        return missed;
    }
}
