# A fresh page is all zeros, and that reads as a good completion: opcode 0 (REQ) with owner 0. A driver that leaves an
# entry so will poll a completion that never happened.
version: 1
title: A CQ entry is not marked invalid
hosts: [alice]
steps:
  - connect: alice
  - overwrite: {at: alice.cq, entry: 1, fields: {opcode: req, owner: 0}}
  - post_nop: alice
  - poll: alice
