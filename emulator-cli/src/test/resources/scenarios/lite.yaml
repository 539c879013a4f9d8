hosts:
  alice:
    pools: {huge: 1MiB}
    cqs: {cq: {entries: 4, pool: huge}, arrivals: 2}
    qps: {qp: {receive_cq: arrivals, pool: huge, scatter_to_cqe: true}}
  bob:
steps:
  - repeat:
      times: 2
      steps:
        - connect: [alice, bob]
        - post_nop: alice
        - poll: alice
        - hand_over: alice
        - let: {name: commands, value: $alice.commands}
        - repeat:
            times: 7
            counter: i
            steps:
              - post_recv: {qp: alice, id: $i}
              - post_send: {qp: bob, be32: $i}
              - poll: {cq: arrivals, id: $i}
              - post_write: {qp: alice, to: {at: bob, offset: 8, length: 4}, id: $i}
              - poll: {cq: alice, id: $i}
              - poll: bob
              - expect: {at: bob, offset: 8, be32: $i}
        - expect_value: {value: $alice.commands, equals: $commands}
        - expect_failure: {message: can only poll, steps: [arm: alice]}
        - post_nop: alice
        - destroy: alice.qp
        - expect_empty: alice
        - create: alice.qp
        - modify_qp: {qp: bob, state: reset}
