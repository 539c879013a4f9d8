package org.hcaemu.exec.verbs;

import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.mkey.CreatePsvOut;
import org.jspecify.annotations.Nullable;

/** The objects that DEVX may make: the commands that create and destroy one, and the field that has its number. */
enum DevxKind {
    PD(CommandOpcode.ALLOC_PD, CommandOpcode.DEALLOC_PD, "pd", "PD"),
    TRANSPORT_DOMAIN(
            CommandOpcode.ALLOC_TRANSPORT_DOMAIN,
            CommandOpcode.DEALLOC_TRANSPORT_DOMAIN,
            "transport_domain",
            "transport domain"),
    XRCD(CommandOpcode.ALLOC_XRCD, CommandOpcode.DEALLOC_XRCD, "xrcd", "XRC domain"),
    Q_COUNTER(CommandOpcode.ALLOC_Q_COUNTER, CommandOpcode.DEALLOC_Q_COUNTER, "counter_set_id", "Q counter set"),
    MKEY(CommandOpcode.CREATE_MKEY, CommandOpcode.DESTROY_MKEY, "mkey_index", "mkey"),
    PSV(CommandOpcode.CREATE_PSV, CommandOpcode.DESTROY_PSV, "psvn", "PSV"),
    CQ(CommandOpcode.CREATE_CQ, CommandOpcode.DESTROY_CQ, "cqn", "CQ"),
    QP(CommandOpcode.CREATE_QP, CommandOpcode.DESTROY_QP, "qpn", "QP"),
    DCT(CommandOpcode.CREATE_DCT, CommandOpcode.DESTROY_DCT, "dctn", "QP"),
    XRQ(CommandOpcode.CREATE_XRQ, CommandOpcode.DESTROY_XRQ, "xrqn", "SRQ"),
    MEMBERSHIP(CommandOpcode.ATTACH_TO_MCG, CommandOpcode.DETACH_FROM_MCG, "qpn", "the membership of QP"),
    RMP(CommandOpcode.CREATE_RMP, CommandOpcode.DESTROY_RMP, "rmpn", "SRQ"),
    XRC_SRQ(CommandOpcode.CREATE_XRC_SRQ, CommandOpcode.DESTROY_XRC_SRQ, "xrc_srqn", "SRQ"),
    GENERAL(CommandOpcode.CREATE_GENERAL_OBJECT, CommandOpcode.DESTROY_GENERAL_OBJECT, "obj_id", "general object"),
    SQ(CommandOpcode.CREATE_SQ, CommandOpcode.DESTROY_SQ, "sqn", "SQ"),
    RQ(CommandOpcode.CREATE_RQ, CommandOpcode.DESTROY_RQ, "rqn", "RQ"),
    RQT(CommandOpcode.CREATE_RQT, CommandOpcode.DESTROY_RQT, "rqtn", "RQT"),
    TIS(CommandOpcode.CREATE_TIS, CommandOpcode.DESTROY_TIS, "tisn", "TIS"),
    TIR(CommandOpcode.CREATE_TIR, CommandOpcode.DESTROY_TIR, "tirn", "TIR"),
    FLOW_TABLE(CommandOpcode.CREATE_FLOW_TABLE, CommandOpcode.DESTROY_FLOW_TABLE, "table_id", "flow table"),
    FLOW_GROUP(CommandOpcode.CREATE_FLOW_GROUP, CommandOpcode.DESTROY_FLOW_GROUP, "group_id", "flow group"),
    FLOW_ENTRY(CommandOpcode.SET_FLOW_TABLE_ENTRY, CommandOpcode.DELETE_FLOW_TABLE_ENTRY, "flow_index", "flow entry"),
    FLOW_COUNTER(
            CommandOpcode.ALLOC_FLOW_COUNTER, CommandOpcode.DEALLOC_FLOW_COUNTER, "flow_counter_id", "flow counter");

    final int create;
    final int destroy;
    final String field;
    final String label;

    DevxKind(int create, int destroy, String field, String label) {
        this.create = create;
        this.destroy = destroy;
        this.field = field;
        this.label = label;
    }

    /** The kind that a command creates. SET_FLOW_TABLE_ENTRY changes an entry if its op_mod is not 0. */
    static @Nullable DevxKind createdBy(CommandIn command) {
        for (DevxKind kind : values()) {
            if (kind.create == command.opcode() && (kind != FLOW_ENTRY || command.opMod() == 0)) {
                return kind;
            }
        }
        return null;
    }

    static boolean destroysAny(int opcode) {
        return Stream.of(values()).anyMatch(kind -> kind.destroy == opcode);
    }

    /** The number that a command's input or output has for an object of this kind, or -1. */
    long numberIn(@Nullable Structure layout, DirectBuffer bytes) {
        boolean listsPsvs = CreatePsvOut.layout().equals(layout);
        Field found = layout == null ? null : layout.field(listsPsvs ? "psv0_index" : field);
        return found == null ? -1 : found.get(bytes, 0);
    }
}
