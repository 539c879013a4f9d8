# The CQE says only that the peer refused. The finding, on the peer's side, says which check failed, with both ranges.
version: 1
title: A WRITE runs past its region
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, to: {at: bob, address: $bob.buffer.address + 4090}, text: over the edge}
  - poll: {cq: alice, status: remote_access_err}
