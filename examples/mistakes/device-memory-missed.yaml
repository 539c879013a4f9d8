# A memcpy to device memory ends with single bytes. The adapter takes only whole dwords, so the tail is lost.
version: 1
title: A store to device memory is narrower than a dword
hosts:
  alice:
    device_memory:
      board: {size: 64, fill: 0}
steps:
  - mmio_write: {offset: $board.bar_offset, hex: 68656c6c6f}
  - expect: {at: board, hex: 68656c6c00}
