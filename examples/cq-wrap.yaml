# The device writes owner 0 on its first pass through a CQ's ring, 1 on its second, and so on.
# A driver knows a new entry by the owner value of the pass that it is on, and never clears one.
version: 1
title: The owner bit flips at each wrap
show: [cqe]
hosts:
  alice:
    cqs:
      cq: {entries: 4}
steps:
  - connect: alice
  - dump: alice.cq
  - repeat:
      times: 10
      counter: i
      steps:
        - post_nop: alice
        - poll: {cq: alice, fields: {wqe_counter: $i, owner: $i / 4 % 2}}
  - note: Entries 0 and 1 are from the third pass, and entries 2 and 3 from the second.
  - dump: alice.cq
