# A QP's record has the receive counter first and the send counter second. With the two confused, the doorbell finds
# nothing to send.
version: 1
title: The send counter goes into the receive word
hosts: [alice]
steps:
  - connect: alice
  - post_nop: {qp: alice, announce: none}
  - overwrite: {at: alice.qp.record, fields: {receive_counter: 1}}
  - ring_doorbell: {qp: alice, record: false}
  - expect_empty: alice
