# ds counts all of a WQE in units of 16 bytes, and so is never 0.
version: 1
title: ds is left at 0
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_wqe:
      qp: alice
      segments:
        - control_segment: {opcode: rdma_write, ce: always, ds: 0}
        - remote_address_segment: {raddr: $bob.buffer.address, rkey: $bob.buffer.key}
        - data_segment: {addr: $alice.buffer.address, lkey: $alice.buffer.key, byte_count: 64}
  - poll: {cq: alice, status: local_qp_op_err}
