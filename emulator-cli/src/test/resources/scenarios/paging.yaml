version: 1
title: An implicit key, prefetching, and faults that are held
hosts:
  alice:
    memory:
      source: {size: 16KiB, pattern: 3, paged: true}
  bob:
    memory:
      target: {size: 16KiB, registered: false}
    keys:
      all: {type: implicit}
steps:
  - connect: {ends: [alice, bob], rnr_retry: 7}
  - prefetch: {at: source, writable: false}
  - prefetch: {at: target, key: all, length: 4KiB}
  - hold_faults: bob
  - post_write: {qp: alice, from: source, to: {at: target, key: $bob.all.key}}
  - wait: 5ms
  - expect_pages: {at: target, key: all, present: 1}
  - release_faults: bob
  - poll: alice
  - expect: {at: target, pattern: 3}
  - expect_faults: {host: alice, count: 0}
  - expect_faults: {host: bob, count: 1}
  - evict: target
  - expect_pages: {at: target, key: all, present: 0}
  - expect: {at: target, pattern: 3}
