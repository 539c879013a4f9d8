# Hardware gives a status and a syndrome. The finding says which object still holds the CQ.
version: 1
title: A CQ is destroyed before its QP
hosts: [alice]
steps:
  - connect: alice
  - command: {name: DESTROY_CQ, input: {cqn: $alice.cq.number}, status: bad_res_state_err}
