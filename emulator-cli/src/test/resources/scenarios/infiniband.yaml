link: infiniband
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - note: The answers to the subnet manager at the start are not among the frames that are kept.
  - post_write: {qp: alice, to: bob, text: first}
  - expect_frame: {host: alice, headers: {lrh: {dlid: $bob.lid}, bth: {psn: 0}}}
  - poll: {cq: alice, kind: rdma_write}
  - note: The manager goes on asking through a long loss.
  - fault: {host: bob, do: drop}
  - outage: {host: bob, time: 1ms}
  - wait: 30s
  - clear_faults: bob
  - wait: 2s
  - post_write: {qp: alice, to: bob, text: later}
  - poll: alice
