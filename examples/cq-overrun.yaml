# Polling a CQE is not enough: the device reuses its entry only once update_ci in the doorbell record has passed it.
# This driver forgets, so the fifth completion finds the ring full.
version: 1
title: A CQ overruns
hosts:
  alice:
    cqs:
      cq: {entries: 4}
steps:
  - connect: alice
  - repeat:
      times: 4
      steps:
        - post_nop: alice
        - poll: {cq: alice, update_ci: false}
  - dump: alice.cq.record
  - post_nop: alice
  - wait_async: {event: cq_error, number: $alice.cq.number}
  - note: The CQ has failed for good, and has taken its QP with it.
  - query: {object: alice.cq, fields: {status: cq_overflow}}
  - query: {object: alice.qp, fields: {state: err}}
  - expect_empty: alice
