version: 1
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_recv: alice
  - post_recv: bob
  - post_send: {qp: alice, text: ping from alice}
  - poll: alice
  - poll: {cq: bob, length: 15}
  - expect: {at: bob, text: ping from alice}
  - post_send: {qp: bob, text: pong from bob}
  - poll: bob
  - poll: {cq: alice, length: 13}
  - expect: {at: alice, text: pong from bob}
