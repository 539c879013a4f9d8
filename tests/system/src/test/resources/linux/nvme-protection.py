"""Writes and reads one block of /dev/nvme0n1 with a field that is made here, and that the adapters are asked to check."""
import ctypes
import fcntl
import os
import struct

IO_COMMAND = 0xC0484E43
WRITE, READ = 1, 2
CHECK_GUARD, CHECK_REFERENCE = 1 << 28, 1 << 26
BLOCK = 5


def field_of(data, reference=BLOCK):
    crc = 0
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1) ^ (0x18BB7 if crc & 0x8000 else 0)
    return struct.pack(">HHI", crc, 0, reference)


def submit(opcode, data=bytes(512), field=bytes(8)):
    """Returns the command's status without its flags, the data and the field."""
    data, field = (ctypes.create_string_buffer(part, len(part)) for part in (data, field))
    command = struct.pack("=BxxxI8xQQIIQIIII8x", opcode, 1, ctypes.addressof(field), ctypes.addressof(data), 8, 512,
                          BLOCK, CHECK_GUARD | CHECK_REFERENCE, 0, BLOCK, 0)
    return fcntl.ioctl(disk, IO_COMMAND, bytearray(command)) & 0x7FF, data.raw, field.raw


disk = os.open("/dev/nvme0n1", os.O_RDWR)
good = os.urandom(512)
print("good block: status", hex(submit(WRITE, good, field_of(good))[0]))
print("flipped bit: status", hex(submit(WRITE, bytes([good[0] ^ 1]) + good[1:], field_of(good))[0]))
print("misplaced block: status", hex(submit(WRITE, good, field_of(good, BLOCK + 1))[0]))
print("the disk keeps the good block:", submit(READ) == (0, good, field_of(good)))
