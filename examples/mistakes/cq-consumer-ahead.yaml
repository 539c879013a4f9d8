# update_ci counts the entries that software has taken. This driver claims five when one has been written, so the device
# takes the ring for overfull.
version: 1
title: The consumer counter passes the producer's
hosts: [alice]
steps:
  - connect: alice
  - post_nop: alice
  - poll: alice
  - overwrite: {at: alice.cq.record, fields: {update_ci: 5}}
  - post_nop: alice
