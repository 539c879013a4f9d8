# A QP takes no doorbell until it is ready to send, and does not look for WQEs when it gets there.
version: 1
title: A doorbell is rung in RTR
hosts: [alice]
steps:
  - modify_qp: {qp: alice, state: init}
  - modify_qp: {qp: alice, state: rtr, peer: alice}
  - post_nop: {qp: alice, unchecked: true}
  - modify_qp: {qp: alice, state: rts}
  - wait: 1s
  - expect_empty: alice
