# Two limited members of a partition can't talk. The receiver drops each packet, and only counts it.
version: 1
title: Neither end is a full member of the partition
link: infiniband
hosts:
  alice: {pkeys: [0x0005]}
  bob: {pkeys: [0x0005]}
steps:
  - connect: {ends: [alice, bob], pkey_index: 1}
  - post_write: {qp: alice, to: bob, length: 8}
  - poll: {cq: alice, status: transport_retry_exc_err}
