hosts:
  card: {driver: false}
steps:
  - mmio_read: {offset: 4, mask: 0xffff, equals: 0x0500}
  - mmio_write: {offset: 0x10, value: 0}
  - mmio_write: {offset: 0x14, hex: "00010000"}
  - overwrite:
      at: card
      address: 0x10000
      as: command_entry
      fields: {type: 7, input_length: 16, output_length: 16, command_input_inline_data: "0104", ownership: true}
  - mmio_write: {offset: 0x18, value: swap32(1)}
  - expect: {at: card, address: 0x1003c, hex: "00000000", mask: "000000ff"}
  - expect: {at: card, address: 0x10020, as: command_out, fields: {status: ok}}
  - expect_interrupts: []
  - frame_in: ffffffffffff 020000000009 88b5 0000
  - wait: 1ms
  - expect_no_frame
