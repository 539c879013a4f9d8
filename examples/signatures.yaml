# A storage target keeps each block with its T10-DIF field, and lets the adapter check and strip that as it answers a read.
version: 1
title: A signature key catches a corrupted block
show: [wqe, cqe, fault]
hosts:
  target:
    memory:
      disk: {size: 1040}
      status: {size: 64}
    keys:
      blocks: {type: signature}
    qps:
      qp: {pipelining: true}
  client:
    memory:
      data: {size: 1024}
      status: {size: 64}
steps:
  - connect: [target, client]
  - note: The target reads two blocks from the client. Its adapter puts a field of 8 bytes behind each.
  - overwrite: {at: client.data, fill: 0xa5}
  - post_configure: {qp: target, key: blocks, of: disk, memory: {type: t10dif, app_tag: 0x5678, ref_tag: 100}}
  - post_read: {qp: target, from: {at: client.data, length: 1024}, into: blocks}
  - poll: {cq: target, count: 2}
  - expect: {at: target.disk, offset: 512, hex: 9ec6 5678 00000064}
  - expect: {at: target.disk, offset: 1032, hex: 9ec6 5678 00000065}
  - note: A byte of the second block rots. The target sends the data back, and posts its good answer without waiting.
  - overwrite: {at: target.disk, offset: 600, hex: "00"}
  - post_recv: {qp: client, into: client.status}
  - post_write: {qp: target, from: blocks, to: client.data, announce: none}
  - post_send: {qp: target, from: target.status, text: good, fence: true, id: 7}
  - note: The WRITE succeeds all the same, but the queue stops before the fenced answer.
  - wait_async: {host: target, event: sq_drained}
  - poll: target
  - check_signature: {key: blocks, error: guard, from: memory, block: 1, found: 0x9ec6}
  - cancel: {qp: target, id: 7}
  - post_send: {qp: target, from: {at: target.status, offset: 32}, text: bad block}
  - modify_qp: {qp: target, state: rts}
  - poll: {cq: target, count: 2}
  - poll: {cq: client, length: 9}
  - expect: {at: client.status, text: bad block}
