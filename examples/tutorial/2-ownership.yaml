version: 1
title: "Lesson 2: ownership and wrap"
show: [cqe]
hosts:
  alice:
    cqs:
      cq: {entries: 2}
steps:
  - connect: alice
  - repeat:
      times: 5
      steps:
        - post_nop: alice
        - poll: {cq: alice, update_ci: true}
  - dump: alice.cq.record
