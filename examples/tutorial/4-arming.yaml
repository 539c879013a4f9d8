version: 1
title: "Lesson 4: arming"
show: [doorbell, interrupt]
hosts: [alice]
steps:
  - connect: alice
  - arm: {cq: alice, sequence: 0}
  - post_nop: {qp: alice, count: 3}
  - wait_event: alice
  - poll: {cq: alice, count: 3}
  - expect_no_event: alice
  - arm: {cq: alice, sequence: 1}
  - post_nop: alice
  - wait_event: alice
