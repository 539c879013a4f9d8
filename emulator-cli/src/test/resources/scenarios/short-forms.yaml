hosts:
  alice:
    memory: {buffer: {access: all}, closed: {access: none}}
  bob:
steps:
  - query: {object: alice.buffer, fields: {rw: 1, a: 1}}
  - query: {object: alice.closed, fields: {rw: 0, lw: 0}}
  - connect: {ends: [alice, bob], access: all}
  - post_recv: {qp: bob, announce: doorbell}
  - post_send: {qp: alice, text: hello}
  - poll: alice
  - expect_failure: [poll: alice]
  - post_write: {qp: alice, to: {at: bob, offset: 100, length: 2}, fill: 0xab}
  - poll: alice
  - expect: {at: bob, offset: 99, hex: 00abab00}
