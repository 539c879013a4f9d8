# These bytes are meant to send "hello" from QP 0x100, with the immediate value 0x12345678. The driver that wrote them
# runs on a little-endian CPU, and forgot to swap two of its dwords. Mend them.
#
# `hcaemu layout control_segment` and `hcaemu layout inline_segment` draw the bits. `hcaemu run check.yaml` marks your
# answer.
- post_wqe:
    qp: alice
    segments:
      - hex: 0000000b 00010002 00000008 78563412
      - hex: 05000080 68656c6c 6f
