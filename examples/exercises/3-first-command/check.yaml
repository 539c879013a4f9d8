version: 1
title: "Exercise 3: the first command"
show: [command]
hosts:
  card: {driver: false}
steps:
  - include: answer.yaml

  - note: Entry 2 of the queue holds ENABLE_HCA, and the adapter has handed it back without complaint.
  - expect: {at: card, address: 0x20090, as: command_in, fields: {opcode: enable_hca}}
  - expect: {at: card, address: 0x20080, as: command_entry, fields: {type: 7, ownership: 0, status: 0}}
  - expect: {at: card, address: 0x200a0, as: command_out, fields: {status: ok}}
  - note: The adapter is enabled.
  - command: {name: QUERY_PAGES, input: {op_mod: 1}}
