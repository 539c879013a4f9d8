# The second UMR is written before the first error's CQE is polled, so it has the old count, and the next error gets no CQE.
version: 1
title: A signature key is used again before its error is seen
hosts:
  alice:
    keys:
      blocks: {type: signature}
  bob:
steps:
  - connect: [alice, bob]
  - repeat:
      times: 2
      steps:
        - post_configure: {qp: alice, key: blocks, of: {length: 516}, memory: crc32c}
        - post_write: {qp: alice, from: blocks, to: bob}
        - wait: 1ms
  - poll: {cq: alice, count: 4}
