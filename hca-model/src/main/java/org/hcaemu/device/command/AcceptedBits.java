package org.hcaemu.device.command;

import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandOpcode;

/**
 * The bits that each command's input may have set: those of the schema's fields, less the fields listed here. Anything
 * else asks for what the device does not do, and is refused before a handler sees it. {@code EveryFieldTest} holds each
 * field that is left to having an effect.
 */
final class AcceptedBits {
    /** By structure, wherever that is nested. A feature that is built takes its fields out. */
    private static final Map<String, String> MUST_BE_ZERO = Map.ofEntries(
            Map.entry("query_pages_in", "function_id"),
            Map.entry("create_uctx_in", "cap"),
            Map.entry("access_register_in", "argument"),
            Map.entry("mad_ifc_in", "remote_lid"),
            Map.entry("modify_nic_vport_field_select", "affiliation change_event"),
            Map.entry("query_q_counter_in", "aggregate"),
            Map.entry(
                    "create_eq_in",
                    "eq_context_entry.status eq_context_entry.st eq_context_entry.consumer_counter "
                            + "eq_context_entry.producer_counter"),
            Map.entry("cq_context", "apu_cq cqe_compression_layout"),
            Map.entry(
                    "create_cq_in",
                    "cq_context.status cq_context.last_notified_index cq_context.last_solicit_index "
                            + "cq_context.consumer_counter cq_context.producer_counter"),
            Map.entry("create_mkey_in", "data_direct"),
            Map.entry("mkey_context", "ma_translation_mode sync_umr crossing_target_vhca_id"),
            Map.entry("umem_context", "ats"),
            Map.entry("address_path", "plane_index stat_rate f_dscp f_ecn f_eth_prio ecn dei_cfi"),
            Map.entry(
                    "qp_context",
                    "lag_tx_port_affinity isolate_vl_tc req_e2e_credit_mode wq_signature "
                            + "atomic_like_write_en retry_mode ulp_stateless_offload_mode "
                            + "secondary_address_path "
                            + "deth_sqpn cd_slave_receive cd_slave_send cd_master cgs dc_access_key"),
            Map.entry(
                    "create_qp_in",
                    "qpc_ext input_qpn opt_param_mask qpc.state qpc.cur_retry_count qpc.cur_rnr_retry "
                            + "qpc.last_acked_psn "
                            + "qpc.ssn qpc.rmsn qpc.hw_sq_wqebb_counter qpc.sw_sq_wqebb_counter qpc.hw_rq_counter "
                            + "qpc.sw_rq_counter"),
            Map.entry("create_dct_in", "dct_context_entry.state dct_context_entry.dc_access_key_violation_count"),
            Map.entry("work_queue", "wq_signature cd_slave hds_skip_first_sge log2_hds_buf_size shampo_enable"),
            Map.entry(
                    "create_rmp_in",
                    "ctx.wq.hw_counter ctx.wq.sw_counter ctx.wq.log_wqe_num_of_strides "
                            + "ctx.wq.log_wqe_stride_size ctx.wq.two_byte_shift_en"),
            Map.entry(
                    "create_xrq_in",
                    "xrq_context.state xrq_context.wq.hw_counter xrq_context.wq.sw_counter "
                            + "xrq_context.wq.log_wqe_num_of_strides xrq_context.wq.log_wqe_stride_size "
                            + "xrq_context.wq.two_byte_shift_en"),
            Map.entry(
                    "hca_vport_context",
                    "field_select has_smi port_physical_state port_state vport_state system_image_guid port_guid "
                            + "node_guid lid lmc subnet_timeout sm_lid sm_sl qkey_violation_counter "
                            + "pkey_violation_counter"),
            Map.entry("create_xrc_srq_in", "xrc_srq_umem_valid"),
            Map.entry("xrc_srq_context", "state wq_signature cont_srq dbr_umem_valid wqe_cnt"),
            Map.entry(
                    "sq_context",
                    "cd_master allow_swp hairpin non_wire hairpin_peer_rq hairpin_peer_vhca ts_cqe_to_dest_cqn "
                            + "qos_queue_group_id wq.lwm wq.log_wqe_num_of_strides "
                            + "wq.log_wqe_stride_size wq.two_byte_shift_en"),
            Map.entry("create_sq_in", "ctx.wq.hw_counter ctx.wq.sw_counter"),
            Map.entry("rq_context", "delay_drop_en hairpin hairpin_peer_sq hairpin_peer_vhca"),
            Map.entry("create_rq_in", "ctx.wq.lwm ctx.wq.hw_counter ctx.wq.sw_counter"),
            Map.entry("tis_context", "strict_lag_tx_port_affinity tls_en underlay_qpn"),
            Map.entry("modify_tis_bitmask", "lag_tx_port_affinity strict_lag_tx_port_affinity"),
            Map.entry(
                    "tir_context",
                    "tls_en packet_merge_mask tunneled_offload_en rx_hash_field_selector_inner.selected_fields"),
            Map.entry("rqt_context", "list_q_type rq_vhca_id_format"),
            Map.entry("flow_table_context", "reformat_en decap_en sw_owner termination_table"),
            Map.entry("create_flow_table_in", "other_vport"),
            Map.entry("modify_flow_table_in", "other_vport"),
            Map.entry("destroy_flow_table_in", "other_vport"),
            Map.entry("set_flow_table_root_in", "other_vport underlay_qpn"),
            Map.entry("create_flow_group_in", "other_vport group_type"),
            Map.entry("destroy_flow_group_in", "other_vport"),
            Map.entry("set_fte_in", "other_vport ignore_flow_level flow_context.extended_destination"),
            Map.entry("delete_fte_in", "other_vport"),
            Map.entry("alloc_flow_counter_in", "flow_counter_bulk_log_size flow_counter_bulk"));

    /** The same, for fields that several commands have at their top level. */
    private static final Set<String> IN_ANY_COMMAND = Set.of("other_function", "ece");

    /** The commands whose handlers judge {@code op_mod}. */
    private static final Set<Integer> WITH_VARIANTS = Set.of(
            CommandOpcode.QUERY_HCA_CAP,
            CommandOpcode.SET_HCA_CAP,
            CommandOpcode.QUERY_PAGES,
            CommandOpcode.MANAGE_PAGES,
            CommandOpcode.MODIFY_CQ,
            CommandOpcode.MODIFY_MEMIC,
            CommandOpcode.CREATE_GENERAL_OBJECT,
            CommandOpcode.DESTROY_GENERAL_OBJECT,
            CommandOpcode.MAD_IFC,
            CommandOpcode.ARM_XRC_SRQ,
            CommandOpcode.ARM_RQ,
            CommandOpcode.ACCESS_REG,
            CommandOpcode.SET_FLOW_TABLE_ROOT,
            CommandOpcode.SET_FLOW_TABLE_ENTRY);

    private static final Map<Integer, AcceptedBits> BY_OPCODE = new ConcurrentHashMap<>();

    private final Structure layout;

    /** Bit 0 is the highest of the input's first byte, as in the schema. */
    private final BitSet accepted = new BitSet();

    private final int[] refusedByDword;

    private AcceptedBits(int opcode) {
        layout = Objects.requireNonNull(Layouts.commandInput(opcode));
        layout.flatFields().forEach(field -> mark(field, 0, true));
        withdraw(layout, 0);
        layout.fields().stream()
                .filter(field -> IN_ANY_COMMAND.contains(field.name()))
                .forEach(field -> mark(field, 0, false));

        // A page of capabilities has a thousand dwords at its end, of which none needs a look.
        int lastRefused = accepted.previousClearBit(layout.size() * Byte.SIZE - 1);
        refusedByDword = new int[lastRefused / Integer.SIZE + 1];
        for (int bit = accepted.nextClearBit(0); bit <= lastRefused; bit = accepted.nextClearBit(bit + 1)) {
            refusedByDword[bit / Integer.SIZE] |= Integer.MIN_VALUE >>> (bit % Integer.SIZE);
        }
    }

    /** Refuses a command, of an opcode that the device has, unless its input keeps to its accepted bits. */
    static void require(Command command) {
        if (command.opMod() != 0 && !WITH_VARIANTS.contains(command.opcode())) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        BY_OPCODE.computeIfAbsent(command.opcode(), AcceptedBits::new).check(command.extendedInput(0));
    }

    private void mark(Field field, int base, boolean accept) {
        int start = base + field.bitOffset();
        accepted.set(start, start + field.bitWidth() * field.count(), accept);
    }

    private void withdraw(Structure structure, int base) {
        String names = MUST_BE_ZERO.get(structure.name());
        for (String name : names == null ? new String[0] : names.split(" ", -1)) {
            mark(find(structure, name), base, false);
        }
        for (Field field : structure.fields()) {
            if (field.nested() != null && field.count() == 1) {
                withdraw(field.nested(), base + field.bitOffset());
            }
        }
    }

    private static Field find(Structure structure, String name) {
        for (Field field : structure.fields()) {
            if (field.name().equals(name)) {
                return field;
            }
        }
        return Objects.requireNonNull(structure.field(name), name);
    }

    private void check(DirectBuffer input) {
        int dwords = Math.min(refusedByDword.length, input.capacity() / Integer.BYTES);
        for (int i = 0; i < dwords; i++) {
            int set = input.getInt(i * Integer.BYTES, ByteOrder.BIG_ENDIAN) & refusedByDword[i];
            if (set != 0) {
                throw refusal(i, set);
            }
        }
    }

    private CommandFailure refusal(int dword, int set) {
        int bit = dword * Integer.SIZE + Integer.numberOfLeadingZeros(set);
        for (Field field : layout.flatFields()) {
            if (field.bitOffset() <= bit && bit < field.bitOffset() + field.bitWidth() * field.count()) {
                return CommandFailure.badParameter(field.name() + " is not supported, and must be 0");
            }
        }
        return CommandFailure.badParameter(
                "the bits 0x%08x at offset 0x%x are reserved or not supported, and must be 0",
                set, dword * Integer.BYTES);
    }
}
