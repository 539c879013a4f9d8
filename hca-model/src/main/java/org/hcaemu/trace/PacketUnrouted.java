package org.hcaemu.trace;

import org.hcaemu.wire.Opcodes;

/**
 * An InfiniBand switch had no active port for a packet. The event's source is the sender.
 *
 * @param qpn the QP that it was addressed to
 * @param everRouted whether the switch has had a way to this LID at any time
 */
public record PacketUnrouted(int lid, int qpn, int opcode, boolean everRouted) implements Event {
    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return "the switch dropped " + Opcodes.nameOf(opcode) + " to " + QueueKind.RECEIVE.label(qpn) + " at LID " + lid
                + (everRouted ? ", whose port is not active" : ", which no port has");
    }
}
