# The device does not poll doorbell records. Without a write to the UAR, the WQE waits for ever.
version: 1
title: The UAR is never written
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, to: bob, text: stuck, announce: record}
  - wait: 1s
  - expect_empty: alice
