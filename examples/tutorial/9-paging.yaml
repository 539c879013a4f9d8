version: 1
title: Paging
show: [packet, fault]
hosts:
  alice:
  bob:
    memory:
      target: {size: 4KiB, paged: true}
steps:
  - connect: {ends: [alice, bob], rnr_retry: 7}
  - post_write: {qp: alice, text: hello, to: target}
  - poll: alice
  - expect: {at: target, text: hello}
