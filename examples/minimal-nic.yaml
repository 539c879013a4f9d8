# The least that makes an Ethernet NIC of the adapter, command by command, in the order of the Theseus OS driver.
# The bundled driver takes no part. Rings and buffers lie at fixed addresses:
#   0x10000 EQ         0x20000 send CQ      0x30000 receive CQ     0x40000 doorbell records
#   0x50000 send ring  0x60000 receive ring 0x70000 frame to send  0x80000 received frames
version: 1
title: A minimal Ethernet driver
hosts:
  nic: {driver: false}
steps:
  - note: Bring-up. There is no SET_HCA_CAP.
  - command: ENABLE_HCA
  - command: QUERY_ISSI
  - command: {name: SET_ISSI, input: {current_issi: 1}}
  - command: {name: QUERY_PAGES, input: {op_mod: 1}, save: [num_pages]}
  - give_pages: $num_pages
  - command: {name: QUERY_HCA_CAP, input: {op_mod: 1}, payload: general_capabilities, output: {capability.port_type: 1}}
  - command: {name: QUERY_PAGES, input: {op_mod: 2}, save: [num_pages]}
  - give_pages: $num_pages
  - command: INIT_HCA
  - command: {name: QUERY_NIC_VPORT_CONTEXT, output: {nic_vport_context.permanent_address: $nic.mac}}
  - command: {name: QUERY_VPORT_STATE, output: {state: 1}}
  - command:
      name: ACCESS_REG
      payload: pmtu
      input: {op_mod: 1, register_id: pmtu, register_data.local_port: 1}
      output: {register_data.max_mtu: {at_least: 9000}}
  - command: {name: ACCESS_REG, payload: pmtu, input: {register_id: pmtu, register_data: {local_port: 1, admin_mtu: 9000}}}
  - command: {name: ALLOC_UAR, save: [uar]}
  - repeat:
      times: 64
      counter: i
      steps: [overwrite: {at: nic, address: 0x10000 + $i * 64, as: eqe, fields: {owner: 1}}]
  - command:
      name: CREATE_EQ
      input: {eq_context_entry: {log_eq_size: 6, uar_page: $uar}, pas: [0x10000]}
      save: {eqn: eq_number}
  - command: {name: ALLOC_PD, save: [pd]}
  - command: {name: ALLOC_TRANSPORT_DOMAIN, save: {domain: transport_domain}}
  - command: {name: QUERY_SPECIAL_CONTEXTS, save: {lkey: resd_lkey}}

  - note: The send CQ is one collapsed entry. Both CQs ignore overruns, and are filled only after CREATE_CQ.
  - command:
      name: CREATE_CQ
      input:
        cq_context: {cc: 1, oi: 1, log_cq_size: 0, uar_page: $uar, c_eqn_or_apu_element: $eqn, dbr_addr: 0x40000}
        pas: [0x20000]
      save: {send_cq: cqn}
  - overwrite: {at: nic, address: 0x20000, as: cqe, fields: {opcode: invalid, owner: 1}}
  - command:
      name: CREATE_CQ
      input:
        cq_context: {oi: 1, log_cq_size: 2, uar_page: $uar, c_eqn_or_apu_element: $eqn, dbr_addr: 0x40040}
        pas: [0x30000]
      save: {receive_cq: cqn}
  - repeat:
      times: 4
      counter: i
      steps: [overwrite: {at: nic, address: 0x30000 + $i * 64, as: cqe, fields: {opcode: invalid, owner: 1}}]

  - note: The two queues, made ready.
  - command: {name: CREATE_TIS, input: {ctx.transport_domain: $domain}, save: [tisn]}
  - command:
      name: CREATE_SQ
      input:
        ctx:
          {rlky: 1, fre: 1, flush_in_error_en: 1, min_wqe_inline_mode: l2, cqn: $send_cq, tis_lst_sz: 1, tis_num_0: $tisn}
        ctx.wq: {wq_type: cyclic, pd: $pd, uar_page: $uar, dbr_addr: 0x40080, log_wq_stride: 6, log_wq_sz: 6, pas: [0x50000]}
      save: [sqn]
  - command:
      name: CREATE_RQ
      input:
        ctx: {rlky: 1, vsd: 1, cqn: $receive_cq}
        ctx.wq: {wq_type: cyclic, pd: $pd, dbr_addr: 0x400c0, log_wq_stride: 4, log_wq_sz: 2, pas: [0x60000]}
      save: [rqn]
  - command: {name: MODIFY_SQ, input: {sqn: $sqn, sq_state: rst, ctx.state: rdy}}
  - command: {name: MODIFY_RQ, input: {rqn: $rqn, rq_state: rst, ctx.state: rdy}}

  - note: Steering. One entry of a group that matches nothing in particular sends every frame to the TIR.
  - command: {name: CREATE_FLOW_TABLE, save: {table: table_id}}
  - command: {name: CREATE_FLOW_GROUP, input: {table_id: $table}, save: {group: group_id}}
  - command: {name: CREATE_TIR, input: {ctx: {inline_rqn: $rqn, transport_domain: $domain}}, save: [tirn]}
  - command:
      name: SET_FLOW_TABLE_ENTRY
      input:
        table_id: $table
        flow_context: {group_id: $group, action: 4, destination_list_size: 1}
        flow_context.destination: [{destination_type: tir, destination_id: $tirn}]
  - command: {name: SET_FLOW_TABLE_ROOT, input: {table_id: $table}}

  - note: Sending. The first 18 bytes are inline. A whole BlueFlame buffer rings, the even and the odd in turn.
  - overwrite: {at: nic, address: 0x70000, frame: &out {from: nic, to: "00:00:5e:00:53:01", text: a frame from the card}}
  - repeat:
      times: 3
      counter: i
      steps:
        - let: {name: wqe, value: 0x50000 + $i * 64}
        - overwrite:
            {at: nic, address: $wqe, as: control_segment, fields: {opcode: send, wqe_index: $i, qpn: $sqn, ds: 4, ce: always}}
        - overwrite:
            at: nic
            address: $wqe + 16
            as: ethernet_segment
            fields: {inline_header_size: 18, inline_header: 00005e005301 020000000001 0800 4500 0031}
        - overwrite: {at: nic, address: $wqe + 48, as: data_segment, fields: {byte_count: 45, lkey: $lkey, addr: 0x70012}}
        - overwrite: {at: nic, address: 0x40080, as: qp_doorbell_record, fields: {send_counter: $i + 1}}
        - mmio_write: {offset: $uar * 4KiB + 0x800 + $i % 2 * 256, from: $wqe, length: 256}
        - wait: 1ms
        - expect_frame: {frame: *out}
        - expect: {at: nic, address: 0x20000, as: cqe, fields: {opcode: req, wqe_counter: $i}}

  - note: Receiving.
  - overwrite: {at: nic, address: 0x60000, as: data_segment, fields: {byte_count: 2KiB, lkey: $lkey, addr: 0x80000}}
  - overwrite: {at: nic, address: 0x400c0, as: qp_doorbell_record, fields: {receive_counter: 1}}
  - frame_in: {frame: &in {to: nic, text: a frame from the wire}}
  - wait: 1ms
  - expect: {at: nic, address: 0x30000, as: cqe, fields: {opcode: resp_send, owner: 0, byte_cnt: 63, l3_ok: 1, l4_ok: 1}}
  - expect: {at: nic, address: 0x80000, frame: *in}
