version: 1
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_recv: alice
  - post_recv: bob
  - post_send: {qp: alice, text: ping}
  - poll: alice
  - poll: {cq: bob, length: 4}
  - expect: {at: bob, text: ping}
  - post_send: {qp: bob, text: pong}
  - poll: bob
  - poll: {cq: alice, length: 4}
  - expect: {at: alice, text: pong}
