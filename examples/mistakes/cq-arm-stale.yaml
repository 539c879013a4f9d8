# cmd_sn counts the completion events that software has handled. A request with the old number looks like one that was
# made before the event was seen, so the device ignores it, and the next completion is silent.
version: 1
title: A CQ is armed with an old sequence number
hosts: [alice]
steps:
  - connect: alice
  - arm: {cq: alice, sequence: 0}
  - post_nop: alice
  - wait_event: alice
  - poll: alice
  - arm: {cq: alice, sequence: 0}
  - post_nop: alice
  - poll: alice
  - expect_no_event: alice
