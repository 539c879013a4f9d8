# A messaging endpoint takes a message before its receive is posted: it lands in a bounce buffer and is copied to
# the unexpected queue. Credit bounds that queue, and a large message waits at its sender to be read.
version: 1
title: Unexpected messages
show: [service]
hosts:
  alice:
    memory: {buffer: 4KiB, large: {size: 64KiB, pattern: 3}}
    endpoints: {endpoint: {prepost: 2}}
  bob:
    memory: {buffer: 64KiB}
    endpoints: {endpoint: {prepost: 2}}
steps:
  - connect: [alice.endpoint, bob.endpoint]
  - send_message: {endpoint: alice, text: one}
  - send_message: {endpoint: alice, text: two, from: {offset: 8}}
  - note: Bob has posted nothing. He holds two messages, and the third waits for credit.
  - send_message: {endpoint: alice, from: large, name: third}
  - wait: 1ms
  - expect_value: {value: $bob.endpoint.unexpected, equals: 2}
  - expect_value: {value: $alice.endpoint.blocked, equals: 1}
  - receive_message: {endpoint: bob, name: got}
  - wait_message: {name: got, length: 3}
  - expect: {at: bob, text: one}
  - receive_message: {endpoint: bob, name: got}
  - wait_message: got
  - expect: {at: bob, text: two}
  - note: Now only the address and key of the third have come. Its receive reads the bytes by RDMA.
  - wait_message: {name: third, status: pending, timeout: 1ms}
  - receive_message: {endpoint: bob, name: got}
  - wait_message: {name: got, length: 64KiB}
  - wait_message: third
  - expect: {at: bob, pattern: 3}
