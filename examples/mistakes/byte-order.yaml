# Every field is big-endian. This key was stored as a little-endian CPU holds it.
version: 1
title: A key is not byte-swapped
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, to: bob, from: {key: swap32($alice.buffer.key)}, text: backwards}
  - poll: {cq: alice, status: local_prot_err}
