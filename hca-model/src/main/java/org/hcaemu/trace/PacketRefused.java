package org.hcaemu.trace;

import java.util.Locale;
import org.hcaemu.wire.Opcodes;

/**
 * A packet was dropped, or answered with a NAK.
 *
 * @param qpn the QP that it was addressed to
 * @param seen the value in the packet that the reason is about, if any
 * @param expected what would have been right
 */
public record PacketRefused(int qpn, int opcode, int psn, Reason reason, long seen, long expected) implements Event {
    /** Why a packet was not taken. */
    public enum Reason {
        NO_SUCH_QP("no such QP"),
        QP_NOT_READY("the QP's state %d does not receive"),
        WRONG_TRANSPORT("the QP has another transport"),
        WRONG_ADDRESS("its destination is not in the RoCE address table"),
        WRONG_PEER("it does not come from the QP's peer"),
        WRONG_ROCE_VERSION("it is RoCE v%d, and the GID that it is for is of v%d"),
        WRONG_VLAN("it is in VLAN %d, and the GID that it is for in VLAN %d"),
        WRONG_GID("its destination is not a GID of the port"),
        WRONG_LID("it comes from LID %d, and the QP's path leads to LID %d"),
        WRONG_GRH("it has %d GRH(s), and the QP's path has %d"),
        WRONG_PKEY("P_Key 0x%x does not match 0x%x"),
        LIMITED_PKEYS("P_Keys 0x%x and 0x%x are both of limited members, as their top bits are 0"),
        EMPTY_PKEY("its P_Key is 0x%x and the QP's 0x%x, and 0 is an empty entry of the partition table"),
        WRONG_QKEY("Q_Key 0x%x is not 0x%x"),
        WRONG_DC_KEY("its DC access key is 0x%x, and the DCT's 0x%x"),
        NO_CONNECTION("DC connection %d is not open"),
        DCT_CLOSED("the DCT has been drained, or its CQ has failed"),
        OUT_OF_SEQUENCE("PSN %d is ahead of the expected %d"),
        DUPLICATE("PSN %d is behind the expected %d"),
        OPCODE_SEQUENCE("its opcode does not continue the message"),
        PATH_MTU("%d bytes of payload do not fit a path MTU of %d"),
        MESSAGE_LENGTH("the message has %d bytes, and its header announced %d"),
        NOT_ENABLED("the QP does not allow this operation"),
        MISALIGNED("atomic address 0x%x is not aligned to %d bytes"),
        TOO_MANY_READS("%d READs and atomics are outstanding, and the limit is %d"),
        NO_SUCH_SRQ("there is no SRQ 0x%x in XRC domain %d"),
        NOT_INVALIDATED("key 0x%x can't be invalidated"),
        AWAITS_PAGE("the QP waits for a page fault"),
        NO_RECEIVE_WQE("no receive WQE is posted"),
        RECEIVE_TOO_SHORT("the message has at least %d bytes, and the receive WQE room for %d");

        private final String template;

        Reason(String template) {
            this.template = template;
        }

        /** Whether it is one of the reasons for which two P_Keys do not match. */
        public boolean isPkey() {
            return this == WRONG_PKEY || this == LIMITED_PKEYS || this == EMPTY_PKEY;
        }
    }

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
        return QueueKind.RECEIVE.label(qpn) + " refused " + explanation();
    }

    /** The packet, and the check that it failed. */
    public String explanation() {
        return Opcodes.nameOf(opcode) + " PSN " + psn + ": "
                + String.format(Locale.ROOT, reason.template, seen, expected);
    }
}
