# The device keeps no copy of a payload: a retransmission reads it again. The buffer is reused before the completion,
# so after one lost packet the peer gets the wrong text.
version: 1
title: A buffer is reused too early
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - fault: {host: alice, do: drop, nth: 1}
  - post_write: {qp: alice, to: bob, text: first}
  - overwrite: {at: alice.buffer, text: later}
  - poll: alice
  - expect: {at: bob, text: later}
