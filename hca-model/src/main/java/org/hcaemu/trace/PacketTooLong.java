package org.hcaemu.trace;

import org.hcaemu.wire.Opcodes;

/**
 * A RoCE packet was lost, as its frame is longer than the port's MTU.
 *
 * @param inbound whether it was arriving, and not being sent
 * @param qpn the QP that it was addressed to
 * @param length of the frame, with its FCS, as the port's MTU counts
 * @param activeMtu the largest path MTU that the port carries
 */
public record PacketTooLong(boolean inbound, int qpn, int opcode, int length, int portMtu, int activeMtu)
        implements Event {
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
        return (inbound ? "an arriving " : "a sent ") + Opcodes.nameOf(opcode) + " for " + QueueKind.RECEIVE.label(qpn)
                + " is lost: its frame has " + length + " bytes, and the port's MTU of " + portMtu
                + " allows a path MTU of " + activeMtu;
    }
}
