version: 1
title: "Exercise 1: a WRITE by hand"
hosts:
  alice: {memory: {head: {text: "scatter "}, tail: {text: and gather}}}
  bob: {memory: {inbox: {size: 64, fill: 0xee}}}
steps:
  - connect: [alice, bob]
  - include: answer.yaml

  - note: One WQE has completed.
  - poll: {cq: alice, length: 18}
  - expect_empty: alice
  - expect_value: {value: $alice.qp.sq_head, equals: 1}
  - note: One packet has carried both pieces, and no other byte has changed.
  - expect_frame: {host: alice, headers: {reth: {dma_length: 18}}}
  - expect: {at: inbox, length: 16, fill: 0xee}
  - expect: {at: inbox, offset: 16, text: scatter and gather}
  - expect: {at: inbox, offset: 34, fill: 0xee}
