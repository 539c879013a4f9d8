version: 1
title: "Lesson 3: doorbells"
show: [doorbell, wqe, cqe]
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, to: bob, length: 8, count: 2, announce: record}
  - dump: alice.qp.record
  - wait: 1ms
  - expect_empty: alice
  - ring_doorbell: alice
  - poll: {cq: alice, count: 2}
