# The record and the doorbell come first, as they can without a barrier. The device finds an empty WQEBB.
version: 1
title: The doorbell overtakes its WQE
hosts: [alice]
steps:
  - connect: alice
  - overwrite: {at: alice.qp.record, fields: {send_counter: 1}}
  - mmio_write:
      offset: $alice.uar + 0x800
      as: send_doorbell
      fields: {wqe_index: 0, qpn: $alice.qp.number, ds: 1}
  - query: {object: alice.qp, fields: {state: err}}
