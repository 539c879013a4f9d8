# The record's memory served another CQ before, and still holds that one's consumer counter.
version: 1
title: A doorbell record holds an old value
hosts: [alice]
steps:
  - connect: alice
  - overwrite: {at: alice.cq.record, fields: {update_ci: 1234}}
  - post_nop: alice
