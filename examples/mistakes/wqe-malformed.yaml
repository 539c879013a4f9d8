# The device takes the data segment for the remote address, finds no data after it, and reports a successful WRITE of
# no bytes.
version: 1
title: A WRITE lacks its remote address segment
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_wqe:
      qp: alice
      segments:
        - control_segment: {opcode: rdma_write, ce: always}
        - data_segment: {addr: $alice.buffer.address, lkey: $alice.buffer.key, byte_count: 40}
  - poll: {cq: alice, length: 0}
