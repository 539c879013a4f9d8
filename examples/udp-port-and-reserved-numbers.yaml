# Switches choose among equal paths by a hash that covers the UDP source port, so a new port can move a connection off
# a bad one. A reserved QP number lets a connection manager name a connection that has no QP of its own.
version: 1
title: A new UDP source port, and reserved QP numbers
hosts:
  alice:
    reserved_qpns:
      names: {count: 100}
    qps: [qp]
  bob:
steps:
  - note: The adapter rounds the range up to a power of two. No QP gets one of its numbers.
  - expect_value: {value: $names.count, equals: 128}
  - connect: [alice, bob]
  - set_udp_port: {qp: alice, port: 55555}
  - query: {object: alice.qp, fields: {primary_address_path.udp_sport: 55555}}
  - post_write: {qp: alice, to: bob, text: moved}
  - poll: alice
  - expect: {at: bob, text: moved}
