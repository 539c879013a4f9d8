# The second completion arrives between the poll and the request for an event. Nothing polls it afterwards.
version: 1
title: A completion slips in before the CQ is armed
hosts: [alice]
steps:
  - connect: alice
  - post_nop: alice
  - poll: alice
  - post_nop: alice
  - arm: alice
