# A path MTU of 4096 on ports of 1500 bytes. Short messages get through, and the first long one is lost, each time.
version: 1
title: The path MTU is above the port's
hosts: [alice, bob]
steps:
  - connect: {ends: [alice, bob], mtu: 4096}
  - port: {host: alice, mtu: 1522}  # the bundled driver had raised it
  - post_write: {qp: alice, to: bob, length: 1024}
  - poll: alice
  - post_write: {qp: alice, to: bob, length: 4096}
  - poll: {cq: alice, status: transport_retry_exc_err}
