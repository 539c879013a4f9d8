version: 1
title: "Lesson 7: a WQE by hand"
show: [wqe, cqe]
hosts:
  alice: {memory: {letter: {text: by hand}}}
  bob: {memory: {inbox: 64}}
steps:
  - connect: [alice, bob]
  - post_wqe:
      qp: alice
      segments:
        - control_segment: {opcode: rdma_write, ds: 3, ce: always}
        - remote_address_segment: {raddr: $inbox.address, rkey: $inbox.key}
        - data_segment: {byte_count: 7, lkey: $letter.key, addr: $letter.address}
  - dump: {at: alice.sq, length: 48}
  - poll: alice
  - expect: {at: inbox, text: by hand}

  - note: A SEND in plain bytes, with its payload inside the WQE.
  - post_recv: bob
  - post_wqe:
      qp: alice
      segments:
        - hex: 0000010a 00010002 00000008 00000000
        - hex: 80000005 68656c6c 6f
  - poll: alice
  - poll: {cq: bob, length: 5}
  - expect: {at: inbox, text: hello}
