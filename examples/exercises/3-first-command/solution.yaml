# An entry has 64 bytes, and the doorbell has a bit for each entry.
- mmio_write: {offset: 0x10, hex: "00000000"}
- mmio_write: {offset: 0x14, hex: "00020000"}
- overwrite:
    at: card
    address: 0x20000 + 2 * 64
    as: command_entry
    fields: {type: 7, input_length: 16, output_length: 16, command_input_inline_data: "0104", ownership: 1}
- mmio_write: {offset: 0x18, hex: "00000004"}
