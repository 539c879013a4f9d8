# With one WQE, write the first 8 bytes of Alice's buffer `head` and the first 10 of `tail` to Bob's `inbox`, from its
# byte 16 on. Ask for a CQE. Each buffer has an address and a key, as in $head.address and $head.key.
#
# `hcaemu layout remote_address_segment` shows a segment's fields. `hcaemu run check.yaml` marks your answer.
- post_wqe:
    qp: alice
    segments:
      - control_segment: {opcode: nop}
