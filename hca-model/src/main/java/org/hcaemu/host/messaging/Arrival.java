package org.hcaemu.host.messaging;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.prm.service.MessageHeader;
import org.hcaemu.prm.service.MessageKind;
import org.hcaemu.prm.service.MessagePiece;
import org.jspecify.annotations.Nullable;

/** A user's message that has been copied out of its bounce buffer: its bytes, or else where to read them. */
final class Arrival {
    final Inbox inbox;
    final byte[] bytes;
    final List<RemoteRegion> pieces = new ArrayList<>();

    private final MessageHeader header = new MessageHeader().allocate();

    private Arrival(Inbox inbox, MessageHeader source) {
        this.inbox = inbox;
        header.copy(source);
        bytes = new byte[isLarge() ? 0 : (int) header.length()];
        source.buffer().getBytes(MessageHeader.SIZE, bytes);
        for (int i = 0; i < header.pieces(); i++) {
            MessagePiece piece = new MessagePiece().wrap(source.buffer(), MessageHeader.SIZE + i * MessagePiece.SIZE);
            pieces.add(new RemoteRegion(piece.address(), piece.length(), piece.rkey()));
        }
    }

    /** Copies the message that starts with this header, or returns null if its {@code size} bytes do not add up. */
    static @Nullable Arrival parse(Inbox inbox, MessageHeader header, long size) {
        long body = size - MessageHeader.SIZE;
        if (header.kind() == MessageKind.INLINE) {
            return header.pieces() == 0 && header.length() == body ? new Arrival(inbox, header) : null;
        }
        if (header.pieces() > MessageEndpoint.MAX_PIECES || (long) header.pieces() * MessagePiece.SIZE != body) {
            return null;
        }
        Arrival arrival = new Arrival(inbox, header);
        long threshold = header.buffer().capacity() - (long) MessageHeader.SIZE;
        boolean sound = arrival.pieces.stream().allMatch(piece -> piece.length() > 0)
                && arrival.pieces.stream().mapToLong(RemoteRegion::length).sum() == header.length();
        return sound && header.length() > threshold ? arrival : null;
    }

    boolean isLarge() {
        return header.kind() == MessageKind.LARGE;
    }

    boolean asksForAck() {
        return header.ackRequest();
    }

    int sequence() {
        return header.sequence();
    }

    long length() {
        return header.length();
    }
}
