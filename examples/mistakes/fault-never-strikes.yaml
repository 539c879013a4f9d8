# Alice sends no ACKs, so nothing is dropped, and the run proves nothing about loss. 'direction: in' is what was meant.
version: 1
title: A fault is aimed the wrong way
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - fault: {host: alice, do: drop, traffic: ack, nth: 1}
  - post_write: {qp: alice, to: bob, length: 64}
  - poll: alice
