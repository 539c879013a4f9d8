hosts:
  alice:
    memory: {out: {size: 8KiB, pattern: 1}, in: 8KiB}
    qps: {qp: {signal_all: false, doorbell: blueflame}}
  bob:
    qps: {qp: {pieces: 2}}
    memory: {buffer: 8KiB}
steps:
  - connect: {ends: [alice, bob], mtu: 256, psn: 0xfffffe}
  - post_write: {qp: alice, from: out, to: bob}
  - post_read: {qp: alice, from: bob, into: in, signalled: true, fence: true, id: 7}
  - poll: {cq: alice, id: 7, length: 8KiB}
  - expect: {at: in, pattern: 1}
  - expect: {at: in, hex: 910a2dec89025cc1 beeb8da1658eec67}
  - post_recv: {qp: bob, into: [{length: 3}, {offset: 100, length: 9}], id: 8}
  - post_send: {qp: alice, text: abcdef, inline: true, immediate: 0xcafe}
  - poll: {cq: bob, id: 8, length: 6, immediate: 0xcafe, fields: {opcode: resp_send_imm}, save: {when: wqe_counter}}
  - expect_value: {value: $when, equals: 0}
  - expect: {at: bob, text: abc}
  - expect: {at: bob, offset: 100, text: def}
  - post_recv: {qp: bob, into: []}
  - post_write: {qp: alice, to: bob, from: [{at: out, length: 2}, {at: out, offset: 8, length: 1}], immediate: 5}
  - poll: {cq: bob, immediate: 5}
  - expect: {at: bob, hex: 910abe}
  - overwrite: {at: bob, le64: 40}
  - post_fetch_add: {qp: alice, at: bob, into: in, add: 2}
  - post_compare_swap: {qp: alice, at: bob, into: {at: in, offset: 8}, compare: 42, swap: 0x1ff, signalled: true}
  - poll: alice
  - expect: {at: in, le64: 40}
  - expect: {at: in, offset: 8, le64: 42}
  - post_fetch_add: {qp: alice, at: bob, into: in, add: 1, boundaries: 0x80}
  - post_compare_swap: {qp: alice, at: bob, into: in, compare: 0, compare_mask: 0xff, swap: 0xffff, swap_mask: 0xf}
  - expect: {at: bob, le64: 0x10f}
  - expect_empty: alice
