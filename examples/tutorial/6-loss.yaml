version: 1
title: "Lesson 6: loss and retry"
show: [packet, fault, cqe]
hosts:
  alice:
    memory:
      buffer: {size: 3KiB, pattern: 1}
  bob:
steps:
  - link: {host: alice, delay: 1us}
  - connect: {ends: [alice, bob], mtu: 1024, timeout: 4, retry_count: 2}
  - fault: {host: alice, do: drop, nth: 2}
  - post_write: {qp: alice, to: bob}
  - poll: alice
  - expect: {at: bob, pattern: 1, length: 3KiB}
