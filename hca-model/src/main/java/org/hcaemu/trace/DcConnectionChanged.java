package org.hcaemu.trace;

/**
 * A DC target has taken a connection from an initiator, or has ended one.
 *
 * @param cause why it ends without its initiator's disconnect, or empty
 */
public record DcConnectionChanged(int dctn, int initiatorQpn, boolean opened, String cause) implements Event {
    @Override
    public Topic topic() {
        return Topic.PACKET;
    }

    @Override
    public String summary() {
        return "DCT 0x" + Integer.toHexString(dctn) + (opened ? " opens" : " closes") + " a connection from "
                + QueueKind.SEND.label(initiatorQpn) + (cause.isEmpty() ? "" : ": " + cause);
    }
}
