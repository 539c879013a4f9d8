version: 1
title: "Exercise 2: byte order"
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_recv: bob
  - include: answer.yaml

  - poll: alice
  - poll: {cq: bob, length: 5, immediate: 0x12345678}
  - expect: {at: bob, text: hello}
