# No receive is missing, and a WRITE needs none. The RNR NAK is how the peer waits for its page.
version: 1
title: A WRITE to paged memory, with no RNR retries
hosts:
  alice:
  bob:
    memory:
      target: {size: 4KiB, paged: true}
steps:
  - connect: {ends: [alice, bob], rnr_retry: 0}
  - post_write: {qp: alice, text: hello, to: target}
  - poll: {cq: alice, status: rnr_retry_exc_err}
