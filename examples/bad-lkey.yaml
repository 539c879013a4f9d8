# A WQE with a key that does not exist gets an error CQE. The QP fails, and the WQEs behind it are flushed.
version: 1
title: A wrong lkey
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_recv: {qp: bob, count: 2}
  - post_send: {qp: alice, from: {key: 0xbad00}, text: first, announce: none}
  - post_send: {qp: alice, text: second}
  - poll: {cq: alice, status: local_prot_err}
  - poll: {cq: alice, status: wr_flush_err}
  - note: This is what a driver would print. hcaemu decode explains it.
  - dump: {at: alice.cq, entry: 0}
  - query: {object: alice.qp, fields: {state: err}}
  - expect_empty: bob
