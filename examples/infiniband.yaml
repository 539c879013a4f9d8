# On InfiniBand a subnet manager gives each port its LID and its partitions, and a path needs no GID. Alice is a full
# member of partition 5, and Bob a limited one. After an outage the manager brings the port back, and so does the QP.
version: 1
title: InfiniBand
link: infiniband
show: [wqe, cqe, packet]
hosts:
  alice: {pkeys: [0x8005]}
  bob: {pkeys: [0x0005]}
steps:
  - expect_value: {value: $bob.lid, equals: 2}
  - connect: {ends: [alice, bob], pkey_index: 1, sl: 3}
  - post_write: {qp: alice, to: bob, text: by LID}
  - poll: alice
  - expect: {at: bob, text: by LID}
  - link: {host: bob, up: false}
  - wait_async: {host: bob, event: port_down}
  - post_write: {qp: alice, to: bob, text: once more}
  - link: {host: bob, up: true}
  - wait_async: {host: bob, event: port_active}
  - poll: alice
  - expect: {at: bob, text: once more}
