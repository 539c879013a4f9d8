# A WRITE of 64 KiB between two paged buffers. Both start absent, so each end faults once. Then, in mid-message, Bob's
# operating system takes a page away that the message has yet to reach. Try --show packet,fault to see the RNR NAKs.
version: 1
title: A page is evicted in mid-message
show: [fault]
hosts:
  alice:
    memory:
      source: {size: 64KiB, pattern: 7, paged: true}
  bob:
    memory:
      target: {size: 64KiB, paged: true}
steps:
  - link: {host: [alice, bob], rate: 1Gb/s}
  - connect: {ends: [alice, bob], rnr_retry: 7, min_rnr_timer: 1}
  - post_write: {qp: alice, from: source, to: target}
  - wait: 200us
  - expect_pages: {at: target, present: 16}
  - evict: {at: target, offset: 48KiB, length: 4KiB}
  - expect_pages: {at: target, present: 15}
  - poll: alice
  - expect: {at: target, pattern: 7}
  - expect_faults: {host: alice, count: 1}
  - expect_faults: {host: bob, count: 2}
