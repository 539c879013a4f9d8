version: 1
title: "Lesson 1: the bits of a CQE"
show: [cqe]
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_recv: {qp: bob, length: 64}
  - post_send: {qp: alice, text: hello, immediate: 0xc0ffee}
  - dump: {at: bob.cq, entry: 0}
  - poll: {cq: bob, length: 5, immediate: 0xc0ffee}
