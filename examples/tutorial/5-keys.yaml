version: 1
title: "Lesson 5: memory keys"
show: [wqe, cqe]
hosts:
  alice:
  bob:
    memory:
      inbox: {size: 16, access: [local_write, remote_write]}
steps:
  - connect: [alice, bob]
  - query: inbox
  - post_write: {qp: alice, to: {at: inbox, offset: 8, key: $inbox.key}, text: hello}
  - poll: alice
  - expect: {at: inbox, offset: 8, text: hello}
