# With the steps `overwrite` and `mmio_write` alone, put a command queue at address 0x20000, and send ENABLE_HCA
# through its entry 2. Lesson 8 of the tutorial does it through entry 0.
#
# `hcaemu layout init_segment` and `hcaemu layout command_entry` draw the registers and an entry.
# `hcaemu run check.yaml` marks your answer.
- mmio_write: {offset: 0x10, hex: "00000000"}
