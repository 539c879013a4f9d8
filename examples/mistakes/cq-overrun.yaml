# The device reuses an entry only once update_ci has passed it. This driver polls, but never writes the record.
version: 1
title: update_ci is never written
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
  - post_nop: alice
  - wait_async: {event: cq_error}
