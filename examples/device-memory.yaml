# Memory on the adapter. Bob's processor, Alice's RDMA and Bob's own copy engine all work on the same bytes.
version: 1
title: Device memory and DMA memcpy
hosts:
  alice:
  bob:
    device_memory:
      board: {size: 256, fill: 0}
    memory:
      saved: {size: 256}
    qps:
      qp: {memcpy: true}
steps:
  - connect: [alice, bob]
  - note: Alice writes to Bob's adapter. His RAM is not touched, and the address in her WQE is just 64.
  - post_write: {qp: alice, to: {at: board, offset: 64}, text: hello}
  - poll: alice
  - expect: {at: board, offset: 64, text: hello}
  - note: An RDMA atomic and the processor's increment meet in one counter.
  - post_fetch_add: {qp: alice, at: {at: board, offset: 8}, add: 40}
  - poll: alice
  - increment: {at: board, offset: 8, by: 2}
  - expect: {at: board, offset: 8, le64: 42}
  - note: A test-and-set takes a lock in one load. The second finds it taken.
  - test_and_set: {at: board, equals: 0}
  - test_and_set: {at: board, equals: 0xff}
  - note: An MMO WQE copies it all to RAM, and sends no packet.
  - post_memcpy: {qp: bob, from: board, to: saved}
  - poll: bob
  - expect: {at: saved, offset: 64, text: hello}
