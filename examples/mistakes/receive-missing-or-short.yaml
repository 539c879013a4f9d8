# A SEND needs a receive WQE. The peer answers with RNR NAKs until the sender gives up.
version: 1
title: No receive is posted
hosts: [alice, bob]
steps:
  - connect: {ends: [alice, bob], rnr_retry: 2}
  - post_send: {qp: alice, text: anybody there}
  - poll: {cq: alice, status: rnr_retry_exc_err}
