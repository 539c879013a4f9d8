# Nothing on the wire negotiates the path MTU. Short messages get through, and the first long one fails.
version: 1
title: The two ends have different path MTUs
hosts:
  alice:
    qps:
      qp: {mtu: 4096}
  bob:
    qps:
      qp: {mtu: 1024}
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, to: bob, length: 64}
  - poll: alice
  - post_write: {qp: alice, to: bob, length: 4096}
  - poll: {cq: alice, status: remote_inval_req_err}
