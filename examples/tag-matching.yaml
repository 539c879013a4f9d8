# The adapter matches messages to buffers by their tags, which unexpected-messages.yaml leaves to software.
version: 1
title: Tag matching
link: infiniband
hosts:
  alice:
    memory: {buffer: 4KiB, large: {size: 64KiB, pattern: 3}}
  bob:
    memory: {buffer: 64KiB, bounce: 4KiB}
    srqs: {srq: {tags: 8}}
    qps: {qp: {srq: srq}}
steps:
  - connect: [alice, bob]
  - note: An eager message goes straight to its tag's buffer, without its header.
  - add_tag: {srq: bob, tag: 0x11, into: buffer, id: 1}
  - post_send: {qp: alice, tag: 0x11, text: expected}
  - poll: {cq: bob, kind: tag_receive, id: 1, length: 8}
  - poll: alice
  - expect: {at: bob.buffer, text: expected}
  - note: One that matches nothing takes a receive, and keeps its header of 16 bytes.
  - post_recv: {srq: bob, into: bounce, id: 2}
  - post_send: {qp: alice, tag: 0x22, text: early}
  - poll: {cq: bob, kind: tag_unexpected, id: 2, length: 21}
  - poll: alice
  - expect: {at: bob.bounce, offset: 16, text: early}
  - note: For a rendezvous, Bob's adapter reads the data itself. It tells of the match and of the data, and answers FIN.
  - add_tag: {srq: bob, tag: 0x33, into: buffer, id: 3}
  - post_recv: alice
  - post_send: {qp: alice, tag: 0x33, rendezvous: true, from: large}
  - poll: {cq: bob, kind: tag_match, id: 3}
  - poll: {cq: bob, kind: tag_receive, id: 3, length: 64KiB}
  - expect: {at: bob.buffer, pattern: 3}
  - poll: {cq: alice, count: 2, length: 32}
