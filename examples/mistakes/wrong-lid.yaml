# The switch drops a packet for a LID that no port has. The sender only sees its retries run out.
version: 1
title: The path names a LID that no port has
link: infiniband
hosts:
  alice: {}
  bob: {}
steps:
  - connect: {ends: [alice, bob], context: {primary_address_path.rlid: 9}}
  - post_write: {qp: alice, to: bob, length: 8}
  - poll: {cq: alice, status: transport_retry_exc_err}
