# The first WRITE runs out of retries. Alice never looks at her CQ, so she does not learn that the others go nowhere.
version: 1
title: Posting goes on after an error
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - link: {host: bob, up: false}
  - post_write: {qp: alice, to: bob, length: 64}
  - wait: 2s
  - post_write: {qp: alice, to: bob, length: 64, count: 2}
