- post_wqe:
    qp: alice
    segments:
      - control_segment: {opcode: rdma_write, ce: always}
      - remote_address_segment: {raddr: $inbox.address + 16, rkey: $inbox.key}
      - data_segment: {byte_count: 8, lkey: $head.key, addr: $head.address}
      - data_segment: {byte_count: 10, lkey: $tail.key, addr: $tail.address}
