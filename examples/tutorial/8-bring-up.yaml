version: 1
title: "Lesson 8: bringing the adapter up"
show: [command, state]
hosts:
  card: {driver: false}
steps:
  - note: The first command, by hand. The command queue is a page of RAM, here at 0x10000.
  - mmio_write: {offset: 0x10, hex: "00000000"}
  - mmio_write: {offset: 0x14, hex: "00010000"}
  - mmio_read: {offset: 0x1fc, mask: swap32(0x80000000), equals: 0}
  - overwrite:
      at: card
      address: 0x10000
      as: command_entry
      fields: {type: 7, input_length: 16, output_length: 16, command_input_inline_data: "0104", ownership: 1}
  - mmio_write: {offset: 0x18, hex: "00000001"}
  - expect: {at: card, address: 0x10000, as: command_entry, fields: {ownership: 0, status: 0}}
  - expect: {at: card, address: 0x10020, as: command_out, fields: {status: ok}}

  - note: From here on, the step 'command' does the same for each command.
  - command: {name: SET_ISSI, input: {current_issi: 1}}
  - command: {name: QUERY_PAGES, input: {op_mod: 1}, save: {boot_pages: num_pages}}
  - give_pages: $boot_pages
  - command: {name: QUERY_HCA_CAP, input: {op_mod: 1}, payload: general_capabilities}
  - command: {name: QUERY_PAGES, input: {op_mod: 2}, save: {init_pages: num_pages}}
  - give_pages: $init_pages
  - command: INIT_HCA

  - note: Now objects can be made.
  - command: {name: ALLOC_PD, save: [pd]}
  - command: {name: DEALLOC_PD, input: {pd: $pd}}
  - command: TEARDOWN_HCA
