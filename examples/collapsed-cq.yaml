# A collapsed CQ has every CQE written to entry 0. One entry is then enough for a send queue:
# wqe_counter tells how far the device has come, and all WQEs up to that one are free again.
version: 1
title: A collapsed CQ of one entry
hosts:
  alice:
    cqs:
      cq: {entries: 1, collapsed: true}
  bob:
steps:
  - connect: [alice, bob]
  - repeat:
      times: 3
      counter: i
      steps:
        - post_write: {qp: alice, to: {at: bob, offset: $i * 5}, text: hello, id: $i + 1}
        - wait: 1ms
        - expect: {at: alice.cq, entry: 0, fields: {opcode: req, wqe_counter: $i}}
  - note: Three CQEs were written, and a poll sees the last.
  - poll: {cq: alice, id: 3}
  - expect_empty: alice
  - dump: alice.cq
  - expect: {at: bob, text: hellohellohello}
