# The queue stands still, and no CQE or error tells why.
version: 1
title: A page fault is never resumed
hosts:
  alice:
    memory:
      source: {size: 4KiB, paged: true}
  bob:
steps:
  - connect: [alice, bob]
  - hold_faults: alice
  - post_write: {qp: alice, from: source, to: bob}
  - wait: 1s
