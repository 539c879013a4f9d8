# The device may run the BlueFlame copy or the WQE in the ring, as it likes. Here they differ in length, so the result
# changes under --awkward trust-blueflame.
version: 1
title: The BlueFlame copy differs from the ring
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, to: bob, text: all of this, announce: none}
  - ring_doorbell: {qp: alice, entry: 0, length: 64, offset: 32, as: data_segment, fields: {byte_count: 3}}
  - poll: alice
