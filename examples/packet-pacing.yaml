# At 8 Mb/s a frame of 996 bytes and its FCS take a millisecond.
version: 1
title: Packet pacing
hosts: [alice, bob]
steps:
  - pace: {sq: alice, rate: 8Mbps}
  - repeat:
      times: 3
      steps:
        - post_frame: {sq: alice, frame: {from: alice, to: bob, length: 996}}
  - poll_frame: {sq: alice}
  - note: The second frame waits in its WQE.
  - wait: 900us
  - expect_drained: {sq: alice}
  - poll_frame: {sq: alice}
  - note: Without its limit, the queue sends the third at once.
  - pace: {sq: alice, rate: none}
  - poll_frame: {sq: alice}
