hosts:
  alice: {memory: {buffer: {text: by hand}}}
  bob:
steps:
  - connect: [alice, bob]
  - post_wqe:
      qp: alice
      announce: record
      segments:
        - control_segment: {opcode: rdma_write, ce: always}
        - remote_address_segment: {raddr: $bob.buffer.address, rkey: $bob.buffer.key}
        - data_segment: {addr: $alice.buffer.address, lkey: swap32(swap32($alice.buffer.key)), byte_count: 2}
  - expect: {at: alice.qp.record, fields: {send_counter: 1}}
  - expect_empty: alice
  - overwrite: {at: alice.sq, entry: 0, offset: 32, as: data_segment, fields: {byte_count: 7}}
  - ring_doorbell: alice
  - poll: alice
  - expect: {at: bob, text: by hand}
  - expect: {at: bob, address: $bob.buffer.physical + 3, text: hand}
  - post_nop: {qp: alice, announce: none}
  - ring_doorbell: {qp: alice, entry: 1, length: 64}
  - poll: alice
  - post_nop: {qp: alice, announce: record}
  - mmio_write:
      host: alice
      offset: $alice.uar + 0x800
      as: send_doorbell
      fields: {wqe_index: 2, qpn: $alice.qp.number, ds: 1}
  - poll: alice
  - together:
      - post_write: {qp: alice, to: bob, text: early}
      - expect_empty: alice
  - poll: alice
  - command: {host: alice, name: ALLOC_PD, save: [pd]}
  - let: {name: same, value: ($pd + 1) * 2 / 2 - 1}
  - command: {host: alice, name: dealloc_pd, input: {pd: $same}}
  - command: {host: alice, name: dealloc_pd, input: {pd: $pd}, status: bad_res_state_err}
  - command: {host: alice, hex: 0402 0000 00000000, input: {cqn: $alice.cq.number}, output: {cq_context: {log_cq_size: 6}}}
  - expect_finding: {host: alice, rule: bad-command-or-transition}
