# Scenarios beyond examples/mistakes. A title is "rule | words of its only finding", or "none | what is legal".
title: cq-not-initialised | entry 63 of 64
hosts: {a: {cqs: {cq: {entry_size: 128}}}}
steps:
  - connect: a
  - overwrite: {at: a.cq, entry: 63, offset: 127, hex: "20"}
  - post_nop: a
---
title: none | only the first entry of a collapsed CQ is used
hosts: {a: {cqs: {cq: {entries: 4, collapsed: true, ignore_overrun: true}}}}
steps:
  - connect: a
  - overwrite: {at: a.cq, entry: 1, fields: {opcode: req, owner: 0}}
  - post_nop: {qp: a, count: 9}
---
title: cq-consumer-ahead | update_ci is 2
hosts: [a]
steps:
  - connect: a
  - post_nop: a
  - overwrite: {at: a.cq.record, fields: {update_ci: 2}}
---
title: byte-order | update_ci is 0x1000000
hosts: {a: {cqs: {cq: {entries: 2}}}}
steps:
  - connect: a
  - post_nop: a
  - overwrite: {at: a.cq.record, hex: "01000000"}
  - post_nop: {qp: a, count: 3}
---
title: none | arming twice, and again before the event is handled
hosts: [a]
steps:
  - connect: a
  - arm: a
  - arm: a
  - post_nop: a
  - wait_event: a
  - poll: a
  - arm: a
  - arm: a
---
title: sq-overrun | 5 WQEBBs are outstanding in a ring of 4
hosts: {a: {qps: {qp: {sq_entries: 4}}}, b: }
steps:
  - connect: [a, b]
  - link: {host: a, delay: 1us}
  - post_write: {qp: a, to: b, length: 8, count: 5, unchecked: true}
  - wait: 1ms
---
title: none | a ring that is exactly full, with its last WQE signalled
hosts: {a: {qps: {qp: {sq_entries: 4, signal_all: false}}}, b: }
steps:
  - connect: [a, b]
  - repeat:
      times: 3
      steps:
        - post_write: {qp: a, to: b, length: 8, count: 3}
        - post_write: {qp: a, to: b, length: 8, signalled: true}
        - poll: a
---
title: wqe-changed-in-flight | 00000008 and 00000009 at byte 0x20
hosts: [a, b]
steps:
  - connect: [a, b]
  - link: {host: a, delay: 1us}
  - post_write: {qp: a, to: b, length: 8}
  - overwrite: {at: a.sq, entry: 0, offset: 32, as: data_segment, fields: {byte_count: 9}}
  - poll: a
---
title: wqe-changed-in-flight | the payload of WQE 0
hosts: {a: {memory: {buffer: 64KiB}}, b: {memory: {buffer: 64KiB}}}
steps:
  - connect: [a, b]
  - link: {host: a, up: false}
  - post_write: {qp: a, to: b}
  - overwrite: {at: a.buffer, offset: 65535, hex: "01"}
---
title: none | the buffer of inline data is reused, and the device writes into a payload
hosts: [a, b]
steps:
  - connect: [a, b]
  - link: {host: a, delay: 1us}
  - post_write: {qp: a, to: b, text: inline, inline: true}
  - overwrite: {at: a.buffer, text: reused}
  - poll: a
  - post_write: {qp: a, to: b, text: ping}
  - post_write: {qp: b, to: a, text: pong}
  - poll: a
---
title: doorbell-before-wqe | the ring does not hold that WQE
hosts: [a]
steps:
  - connect: a
  - mmio_write: {offset: $a.uar + 0x800, as: send_doorbell, fields: {wqe_index: 0, qpn: $a.qp.number, ds: 1}}
  - post_nop: {qp: a, announce: record}
---
title: none | a late doorbell, and one with a bare counter
hosts: [a]
steps:
  - connect: a
  - post_nop: {qp: a, count: 2}
  - mmio_write: {offset: $a.uar + 0x800, as: send_doorbell, fields: {wqe_index: 0, qpn: $a.qp.number, ds: 1}}
  - post_nop: {qp: a, announce: record}
  - mmio_write: {offset: $a.uar + 0x800, as: send_doorbell, fields: {wqe_index: 3, qpn: $a.qp.number}}
  - poll: {cq: a, count: 3}
---
title: doorbell-missing | its doorbell went to UAR
hosts: [a]
steps:
  - connect: a
  - command: {name: ALLOC_UAR, save: [uar]}
  - post_nop: {qp: a, announce: record}
  - mmio_write: {offset: $uar * 4096 + 0x800, as: send_doorbell, fields: {wqe_index: 0, qpn: $a.qp.number, ds: 1}}
---
title: doorbell-missing | moved from 1 to 2
hosts: [a]
steps:
  - connect: a
  - post_nop: a
  - post_nop: {qp: a, announce: record}
  - destroy: a.qp
---
title: dbrec-not-zeroed | the send counter is 7
hosts: [a]
steps:
  - overwrite: {at: a.qp.record, fields: {send_counter: 7}}
  - connect: a
---
title: dbrec-not-zeroed | claims 3 receive WQEs
hosts: [a, b]
steps:
  - overwrite: {at: b.qp.record, fields: {receive_counter: 3}}
  - connect: [a, b]
  - post_send: {qp: a, text: hello}
---
title: none | records are zeroed after the CREATE commands
hosts: [a]
steps:
  - overwrite: {at: a.cq.record, fields: {update_ci: 9}}
  - overwrite: {at: a.qp.record, fields: {send_counter: 9, receive_counter: 9}}
  - modify_qp: {qp: a, state: init}
  - overwrite: {at: a.cq.record, be64: 0}
  - overwrite: {at: a.qp.record, be64: 0}
  - modify_qp: {qp: a, state: rtr, peer: a}
  - modify_qp: {qp: a, state: rts}
  - post_nop: a
  - poll: a
---
title: none | UCX leaves a QP's last counter in its record through a reset
hosts: [a]
steps:
  - connect: a
  - post_nop: {qp: a, count: 5}
  - poll: {cq: a, count: 5}
  - modify_qp: {qp: a, state: reset}
  - overwrite: {at: a.qp.record, fields: {send_counter: 5}}
  - connect: a
  - post_nop: a
  - poll: a
---
title: none | a QP fails while its response waits for a page that will never come
hosts:
  a: {memory: {into: {size: 64KiB}}}
  b: {memory: {source: {size: 64KiB}}, keys: {all: {type: implicit}}}
steps:
  - link: {host: [a, b], rate: 1Gb/s}
  - connect: {ends: [a, b], rnr_retry: 7, min_rnr_timer: 1}
  - prefetch: {at: source, key: all}
  - post_read: {qp: a, from: {at: source, key: $all.key}, into: into, length: 64KiB}
  - wait: 100us
  - hold_faults: b
  - destroy: source
  - wait: 100us
  - fail_qp: b
  - release_faults: b
  - poll: {cq: a, status: remote_access_err}
  - expect_faults: {host: b, count: 1}
---
title: none | Linux's test of write-combining
hosts: {a: {qps: {qp: {signal_all: false}}}}
steps:
  - connect: a
  - post_nop: {qp: a, announce: none}
  - ring_doorbell: {qp: a, entry: 0, length: 64, fields: {ce: always}}
---
title: blueflame-mismatch | at byte 0x8
hosts: {a: {qps: {qp: {signal_all: false}}}}
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 8, announce: none}
  - ring_doorbell: {qp: a, entry: 0, length: 64, fields: {ce: always}}
---
title: wqe-wrap-or-size | ds is 9
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 8, announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {ds: 9}}
  - ring_doorbell: {qp: a, entry: 0}
---
title: wqe-wrap-or-size | what follows is no control segment
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, from: [{length: 1}, {length: 2}, {length: 3}], announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {ds: 4}}
  - ring_doorbell: {qp: a, entry: 0}
---
title: wqe-wrap-or-size | the ring's start still holds the old WQE
hosts: {a: {qps: {qp: {sq_entries: 4}}}}
steps:
  - connect: a
  - post_nop: {qp: a, count: 3}
  - poll: {cq: a, count: 3}
  - post_write: {qp: a, to: a, from: [{length: 1}, {length: 2}, {length: 3}], announce: none}
  - overwrite: {at: a.sq, entry: 0, offset: 8, be64: 0}
  - overwrite: {at: a.sq, entry: 0, fields: {opmod: 0, wqe_index: 0, opcode: nop, qpn: $a.qp.number, ds: 1, ce: 2}}
  - ring_doorbell: {qp: a, entry: 3}
---
title: none | one byte of inline data wraps, and the rest of the old control segment stays
hosts: {a: {qps: {qp: {sq_entries: 4}}}}
steps:
  - connect: a
  - post_nop: {qp: a, count: 3}
  - poll: {cq: a, count: 3}
  - post_write: {qp: a, to: a, length: 29, inline: true, announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {wqe_index: 0, opcode: nop, qpn: $a.qp.number, ds: 1}}
  - ring_doorbell: {qp: a, entry: 3}
  - poll: a
---
title: mkey-violation | unknown key
hosts: [a]
steps: [connect: a, post_write: {qp: a, to: a, from: {key: 0xbad00}, length: 8}]
---
title: mkey-violation | stale variant byte
hosts: [a]
steps: [connect: a, post_write: {qp: a, to: a, from: {key: $a.buffer.key / 256 * 256 + ($a.buffer.key + 1) % 256}, length: 8}]
---
title: mkey-violation | other PD
hosts: {a: {pds: {one: , two: }, memory: {buffer: {pd: two}}, qps: {qp: {pd: one}}}}
steps: [connect: a, post_write: {qp: a, to: a, length: 8}]
---
title: "mkey-violation | missing right: the key allows only local read, local write"
hosts: {a: {memory: {buffer: {access: local_write}}}}
steps: [connect: a, post_write: {qp: a, to: a, length: 8}]
---
title: byte-order | the length is 8 and fits
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 8, announce: none}
  - overwrite: {at: a.sq, entry: 0, offset: 32, as: data_segment, fields: {byte_count: swap32(8)}}
  - ring_doorbell: a
---
title: byte-order | is 100 swapped
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 8, announce: none}
  - overwrite: {at: a.sq, entry: 0, offset: 32, as: data_segment, fields: {byte_count: swap32(100)}}
  - ring_doorbell: a
---
title: byte-order | swapped, the address is
hosts: [a]
steps: [connect: a, post_write: {qp: a, to: {at: a, address: swap64($a.buffer.address)}, length: 8}]
---
title: byte-order | the dword of the send counter is 0x1000000
hosts: [a]
steps:
  - connect: a
  - post_nop: {qp: a, announce: none}
  - overwrite: {at: a.qp.record, offset: 4, hex: "01000000"}
  - ring_doorbell: {qp: a, record: false}
---
title: byte-order | which does not exist
hosts: [a]
steps:
  - connect: a
  - post_nop: {qp: a, announce: record}
  - mmio_write: {offset: $a.uar + 0x800, size: 8, value: $a.qp.number * 256 + 1}
---
title: byte-order | which are right when swapped
hosts: [a]
steps:
  - connect: a
  - post_nop: {qp: a, announce: record}
  - overwrite: {at: a.sq, entry: 0, offset: 4, be32: swap32($a.qp.number * 256 + 1)}
  - mmio_write: {offset: $a.uar + 0x800, as: send_doorbell, fields: {wqe_index: 0, qpn: $a.qp.number, ds: 1}}
---
title: byte-order | swapped, the opcode is ALLOC_PD
hosts: [a]
steps: [command: {hex: 00000008 00000000 00000000 00000000, output_length: 16, status: any}]
---
title: byte-order | qpn is the live QP
hosts: [a]
steps: [command: {name: QUERY_QP, input: {qpn: swap32($a.qp.number) % 0x1000000}, status: any}]
---
title: bad-command-or-transition | RTR2RTS_QP
hosts: [a]
steps: [command: {name: RTR2RTS_QP, input: {qpn: $a.qp.number}, status: any}]
---
title: bad-command-or-transition | QUERY_CQ
hosts: [a]
steps: [command: {name: QUERY_CQ, input: {cqn: 0x4321}, status: any}]
---
title: none | probing for a register
hosts: [a]
steps: [expect_failure: {steps: [command: {name: ACCESS_REG, input: {op_mod: 1, register_id: 0x7fff}}], message: BAD_}]
---
title: bad-command-or-transition | ACCESS_REG
hosts: [a]
steps: [command: {name: ACCESS_REG, input: {op_mod: 0, register_id: 0x7fff}, status: any}]
---
title: peer-mismatch | its first PSN is 0, and its peer, QP
hosts: [a, b]
steps:
  - modify_qp: {qp: a, state: init}
  - modify_qp: {qp: b, state: init}
  - modify_qp: {qp: a, state: rtr, peer: b}
  - modify_qp: {qp: b, state: rtr, peer: a, remote_psn: 5}
  - modify_qp: {qp: a, state: rts}
  - post_write: {qp: a, to: b, length: 8}
---
title: peer-mismatch | but the QP that is connected to this one is
hosts: [a, b]
steps:
  - modify_qp: {qp: a, state: init}
  - modify_qp: {qp: b, state: init}
  - modify_qp: {qp: a, state: rtr, peer: b, remote_qpn: 0x4321}
  - modify_qp: {qp: b, state: rtr, peer: a}
  - modify_qp: {qp: a, state: rts}
  - post_write: {qp: a, to: b, length: 8}
---
title: peer-mismatch | has remote_qpn 0x4321
hosts: [a, b]
steps:
  - modify_qp: {qp: a, state: init}
  - modify_qp: {qp: b, state: init}
  - modify_qp: {qp: a, state: rtr, peer: b}
  - modify_qp: {qp: b, state: rtr, peer: a, remote_qpn: 0x4321}
  - modify_qp: {qp: a, state: rts}
  - post_write: {qp: a, to: b, length: 8}
---
title: peer-mismatch | it expects PSN 5 first, and the peer sent 0
hosts: [a, b]
steps:
  - modify_qp: {qp: a, state: init}
  - modify_qp: {qp: b, state: init}
  - modify_qp: {qp: a, state: rtr, peer: b}
  - modify_qp: {qp: a, state: rts}
  - post_write: {qp: a, to: b, length: 8}
  - modify_qp: {qp: b, state: rtr, peer: a, remote_psn: 5}
  - wait: 100ms
---
title: peer-mismatch | its path MTU is 512
hosts: {a: {qps: {qp: {mtu: 512}}}, b: }
steps: [connect: [a, b]]
---
title: none | sending before the peer is ready to receive, and after it has gone
hosts: [a, b]
steps:
  - modify_qp: {qp: a, state: init}
  - modify_qp: {qp: b, state: init}
  - modify_qp: {qp: a, state: rtr, peer: b}
  - modify_qp: {qp: a, state: rts}
  - post_write: {qp: a, to: b, length: 8}
  - modify_qp: {qp: b, state: rtr, peer: a}
  - poll: a
  - destroy: b.qp
  - post_write: {qp: a, to: b, length: 8}
  - poll: {cq: a, status: transport_retry_exc_err}
---
title: receive-missing-or-short | at least 9 bytes met a receive WQE with room for 8
hosts: [a, b]
steps: [connect: [a, b], post_recv: {qp: b, length: 8}, post_send: {qp: a, length: 9}]
---
title: none | a receive that is late, and a datagram that finds none
hosts: {a: {qps: {rc: , ud: {type: ud}}}, b: {qps: {rc: , ud: {type: ud}}}}
steps:
  - connect: [a.rc, b.rc]
  - post_send: {qp: a.rc, length: 9}
  - wait: 1ms
  - post_recv: b.rc
  - poll: a
  - post_send: {qp: a.ud, peer: b.ud, length: 9}
  - poll: a
---
title: none | a CQ's first entries are compressed
hosts: {a: {rqs: {rq: {compress: hash}}}}
steps:
  - accept: a
  - together: [repeat: {times: 4, steps: [frame_in: {frame: {to: a}}]}]
  - poll_frame: {rq: a, count: 4}
---
title: none | a blank receive WQE takes a WRITE with immediate
hosts: [a, b]
steps:
  - connect: [a, b]
  - overwrite: {at: b.qp.record, fields: {receive_counter: 1}}
  - post_write: {qp: a, to: b, length: 8, immediate: 1}
  - poll: a
---
title: byte-order | the dword of the receive counter is 0x1000000, which is 1 swapped
hosts: [a, b]
steps:
  - connect: {ends: [a, b], rnr_retry: 2}
  - post_recv: b
  - overwrite: {at: b.qp.record, hex: "01000000"}
  - post_send: {qp: a, length: 8}
  - poll: {cq: a, status: rnr_retry_exc_err}
---
title: byte-order | the dword of the receive counter is 0x2000000, which is 2 swapped
hosts: {a: {rqs: {rq: }}}
steps:
  - accept: a
  - overwrite: {at: a.rq.record, hex: "02000000"}
  - frame_in: {frame: {to: a}}
  - overwrite: {at: a.rq.record, hex: "00000002"}
---
title: byte-order | an inline segment of no bytes; byte_count 0xc8000000 is 200 swapped
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 200, announce: none}
  - overwrite: {at: a.sq, entry: 0, offset: 32, hex: "c8000000"}
  - ring_doorbell: a
  - poll: a
---
title: none | inline data that looks like a swapped length
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, inline: true, hex: "000000000000000000000000 c8000000"}
  - poll: a
---
title: wqe-wrap-or-size | ds counts a data segment whose byte_count is 0
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 8, announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {ds: 4}}
  - ring_doorbell: {qp: a, entry: 0}
  - poll: {cq: a, status: local_length_err}
---
title: wqe-changed-in-flight | the payload of WQE 0, which starts
hosts: [a]
steps:
  - connect: a
  - post_send: {qp: a, text: "8 bytes."}
  - wait: 1ms
  - overwrite: {at: a.buffer, text: changed}
  - post_recv: {qp: a, into: {at: a.buffer, offset: 8, length: 8}}
  - poll: {cq: a, count: 2}
---
title: none | a message lands on the last byte of its own payload
hosts: [a]
steps:
  - connect: a
  - post_recv: {qp: a, into: {at: a.buffer, offset: 7, length: 8}}
  - post_send: {qp: a, text: "8 bytes."}
  - poll: {cq: a, count: 2}
---
title: mkey-violation | it is a key of b, not of a, and a data segment takes
hosts: [a, b]
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: b, from: {key: $b.buffer.key, length: 24}}
  - poll: {cq: a, status: local_prot_err}
---
title: mkey-violation | it is a key of c, not of b, and a remote address segment takes
hosts: [a, b, c]
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: c, length: 24}
  - poll: {cq: a, status: remote_access_err}
---
title: mkey-violation | the address lies in key 0x1001 of a
hosts: [a, b]
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: {at: b, address: $a.buffer.address + 16}, length: 24}
  - poll: {cq: a, status: remote_access_err}
---
title: fault-never-strikes | Only responses go that way, so aim it at the inbound direction
hosts: [a, b]
steps:
  - connect: [a, b]
  - fault: {host: b, do: corrupt, traffic: write}
  - post_write: {qp: a, to: b, length: 24}
  - poll: a
---
title: fault-never-strikes | loop back inside it
hosts: [a]
steps:
  - connect: a
  - fault: {host: a, do: duplicate}
  - post_write: {qp: a, to: a, length: 24}
  - poll: a
---
title: fault-never-strikes | frame number 4 from a, and only 3 came
hosts: [a, b]
steps:
  - connect: [a, b]
  - fault: {host: a, do: drop, nth: 4}
  - post_write: {qp: a, to: b, length: 3KiB}
  - poll: a
  - clear_faults: a
---
title: fault-never-strikes | went to other QPs, the last to 0x1100
hosts: [a, b]
steps:
  - connect: [a, b]
  - fault: {host: a, do: drop, qpn: $a.qp.number}
  - post_write: {qp: a, to: b, length: 24}
  - poll: a
---
title: fault-never-strikes | had PSNs from 0 to 2
hosts: [a, b]
steps:
  - connect: [a, b]
  - fault: {host: a, do: drop, psn: 70}
  - post_write: {qp: a, to: b, length: 3KiB}
  - poll: a
---
title: none | a fault that luck spared
hosts: [a, b]
steps:
  - connect: [a, b]
  - fault: {host: a, do: drop, probability: 0.000001}
  - post_write: {qp: a, to: b, length: 24}
  - poll: a
  - expect_link: {host: a, frames: {dropped: 0}}
---
title: none | a mistake that the scenario allows
allow: [mkey-violation]
hosts: [a, b]
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: a, length: 24}
  - poll: {cq: a, status: remote_access_err}
---
title: none | a probe for bonded ports
hosts: [a]
steps:
  - command: {hex: "08420000 00000000 00000000 00000000", output_length: 64, status: bad_op_err}
---
title: none | the receiving end of XRC has no PSN to send with
hosts:
  a: {qps: {qp: {type: xrc_send}}}
  b: {xrcds: {x: }, cqs: {cq: }, srqs: {s: {xrcd: x, cq: cq}}, qps: {qp: {type: xrc_receive, xrcd: x}}}
steps:
  - connect: {ends: [a, b], psn: 0x7777}
  - post_recv: {srq: b.s}
  - post_send: {qp: a, srq: b.s, text: over}
  - poll: a
---
title: wqe-malformed | xlt_octowords is 6 and must be a multiple of 4
hosts:
  a: {keys: {k: {type: fast}}}
steps:
  - connect: a
  - post_register: {qp: a, key: k, of: a.buffer, announce: none}
  - overwrite: {at: a.sq, entry: 0, offset: 16, as: umr_control_segment, fields: {xlt_octowords: 6}}
  - ring_doorbell: a
  - poll: {cq: a, status: local_qp_op_err}
---
title: wqe-malformed | LSO
hosts: [a]
steps:
  - connect: a
  - post_wqe: {qp: a, segments: [control_segment: {opcode: lso, ce: always}]}
  - poll: {cq: a, status: local_qp_op_err}
---
title: wqe-malformed | its data has 4 bytes
hosts: [a]
steps:
  - connect: a
  - post_wqe:
      qp: a
      segments:
        - control_segment: {opcode: atomic_fa, ce: always}
        - remote_address_segment: {raddr: $a.buffer.address, rkey: $a.buffer.key}
        - atomic_segment: {swap_add: 1}
        - data_segment: {addr: $a.buffer.address, lkey: $a.buffer.key, byte_count: 4}
  - poll: {cq: a, status: local_length_err}
---
title: wqe-malformed | opmod is 7, and must be 0 on SEND
hosts: [a]
steps:
  - connect: a
  - post_recv: a
  - post_send: {qp: a, length: 9, announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {opmod: 7}}
  - ring_doorbell: a
  - poll: {cq: a, status: local_qp_op_err}
---
title: wqe-malformed | the RDMA_READ has no remote address segment
hosts: [a]
steps:
  - connect: a
  - post_wqe:
      qp: a
      segments:
        - control_segment: {opcode: rdma_read, ce: always}
        - data_segment: {addr: $a.buffer.address + 100, lkey: $a.buffer.key, byte_count: 300}
  - poll: a
---
title: wqe-malformed | where that belongs lies an inline segment of 5 bytes
hosts: [a]
steps:
  - connect: a
  - post_send: {qp: a, inline: true, text: short, announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {opcode: rdma_write}}
  - ring_doorbell: {qp: a, entry: 0}
  - poll: a
---
title: none | a WRITE of no bytes
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 0}
  - poll: a
---
title: none | an empty message where the last pass left a data segment
hosts:
  a: {qps: {qp: {sq_entries: 2}}}
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 128, count: 2}
  - poll: {cq: a, count: 2}
  - post_write: {qp: a, to: a, length: 0}
  - post_write: {qp: a, to: a, length: 128, announce: none}
  - overwrite: {at: a.sq, entry: 1, offset: 32, hex: "80000000"}
  - ring_doorbell: a
  - poll: {cq: a, count: 2}
---
title: byte-order | byte_count 0x80000000 is 128 swapped
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, length: 128, announce: none}
  - overwrite: {at: a.sq, entry: 0, offset: 32, hex: "80000000"}
  - ring_doorbell: a
  - poll: a
---
title: wqe-wrap-or-size | ds is 4, and its 100 inline bytes need 9
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, inline: true, length: 100, announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {ds: 4}}
  - ring_doorbell: {qp: a, entry: 0}
  - poll: {cq: a, status: any}
---
title: wqe-wrap-or-size | ds is 2, which leaves out the segment of 6 bytes
hosts: [a]
steps:
  - connect: a
  - post_write: {qp: a, to: a, inline: true, text: unsent, announce: none}
  - overwrite: {at: a.sq, entry: 0, fields: {ds: 2}}
  - ring_doorbell: {qp: a, entry: 0}
  - poll: a
---
title: cq-arm-stale | cmd_sn 0, which is two events old
hosts: [a]
steps:
  - connect: a
  - repeat: {times: 2, steps: [arm: a, post_nop: a, wait_event: a, poll: a]}
  - arm: {cq: a, sequence: 0}
---
title: none | a driver that counts its requests
hosts: [a]
steps:
  - connect: a
  - repeat: {times: 1, steps: [arm: a, post_nop: a, wait_event: a, poll: a]}
  - arm: {cq: a, sequence: 1}
  - arm: {cq: a, sequence: 2}
  - arm: {cq: a, sequence: 3}
---
title: none | a completion that slips in before the arming, and is polled after it
hosts: [a]
steps:
  - connect: a
  - post_nop: a
  - arm: a
  - poll: a
---
title: post-after-error | 2 WQEBB(s) were posted after its WQE 1 had completed with TRANSPORT_RETRY_EXC_ERR
hosts:
  a: {cqs: {cq: {entries: 1, collapsed: true}}}
  b:
steps:
  - connect: [a, b]
  - post_nop: a
  - poll: a
  - link: {host: b, up: false}
  - post_write: {qp: a, to: b, length: 8}
  - wait: 3s
  - post_nop: {qp: a, count: 2}
---
title: none | posts that follow an error which is polled in its turn
hosts: [a, b]
steps:
  - connect: [a, b]
  - link: {host: b, up: false}
  - post_write: {qp: a, to: b, length: 8}
  - wait: 3s
  - post_nop: {qp: a, count: 2}
  - poll: {cq: a, status: transport_retry_exc_err}
---
title: none | posts that came before an error which is never polled
hosts: [a, b]
steps:
  - connect: [a, b]
  - link: {host: b, up: false}
  - post_write: {qp: a, to: b, length: 8, count: 3}
  - wait: 3s
---
title: none | a drain, which fails the QP and then posts
hosts: [a, b]
steps:
  - connect: [a, b]
  - link: {host: b, up: false}
  - post_write: {qp: a, to: b, length: 8}
  - wait: 3s
  - command: {host: a, name: 2ERR_QP, input: {qpn: $a.qp.number}}
  - post_nop: a
---
title: peer-mismatch | it is RoCE v1, and the GID that it is for is of v2
hosts: {a: {qps: {qp: {roce: v1}}}, b: {qps: {qp: {roce: v2_ipv6}}}}
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: b, length: 8}
  - poll: {cq: a, status: transport_retry_exc_err}
---
title: peer-mismatch | it is in VLAN 5, and the GID that it is for in VLAN 6
hosts: {a: {qps: {qp: {vlan: 5}}}, b: {qps: {qp: {vlan: 6}}}}
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: b, length: 8}
  - poll: {cq: a, status: transport_retry_exc_err}
---
title: mtu-above-port | an arriving RC WRITE_ONLY
hosts: [a, b]
steps:
  - connect: {ends: [a, b], mtu: 4096}
  - port: {host: b, mtu: 1522}
  - post_write: {qp: a, to: b, length: 4096}
  - poll: {cq: a, status: transport_retry_exc_err}
---
title: mkey-violation | a SEND asks to invalidate it
hosts: [a, b]
steps:
  - connect: [a, b]
  - post_recv: b
  - post_send: {qp: a, text: x, invalidate: 0x7700}
  - poll: {cq: b, status: mw_bind_err}
  - poll: {cq: a, status: transport_retry_exc_err}
---
title: page-fault-unserved | no EQ takes page faults
hosts: [alice, bob]
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, from: {address: 0, key: 0x300, length: 8}, to: bob}
  - wait: 1us
---
title: none | a page that is evicted under a WQE in flight
hosts: {alice: {memory: {source: {size: 64KiB, pattern: 1, paged: true}}}, bob: {memory: {target: 64KiB}}}
steps:
  - link: {host: [alice, bob], rate: 1Gb/s}
  - connect: [alice, bob]
  - prefetch: source
  - post_write: {qp: alice, from: source, to: target}
  - wait: 100us
  - evict: source
  - poll: alice
  - expect: {at: target, pattern: 1}
---
title: device-memory-missed | no allocation covers it
hosts: {a: {device_memory: {board: {size: 64}}}}
steps:
  - mmio_read: {offset: $board.bar_offset + 64, equals: 0xffffffff}
---
title: device-memory-missed | MODIFY_MEMIC has not mapped this alias
hosts: {a: {device_memory: {board: {size: 64, fill: 0}}}}
steps:
  - mmio_write: {offset: $board.bar_offset + 1MiB, size: 1, value: 1}
  - expect: {at: board, fill: 0}
---
title: device-memory-missed | an increment is a store of one byte
hosts: {a: {device_memory: {board: {size: 64, fill: 0}}}}
steps:
  - increment: board
  - mmio_write: {offset: $board.bar_offset + 1MiB, size: 4, value: 1}
  - expect: {at: board, le64: 1}
---
title: mkey-violation | a key on device memory is addressed from 0
hosts: {a: {device_memory: {board: {size: 64}}}}
steps:
  - connect: a
  - post_write: {qp: a, to: a, from: {at: board, address: $board.bar_offset, length: 8}}
  - poll: {cq: a, status: local_prot_err}
---
title: wqe-malformed | an MMO needs mmo in the QP's context
hosts: [a]
steps:
  - connect: a
  - post_wqe: {qp: a, segments: [control_segment: {opcode: mmo, opmod: 1}, hex: '00', hex: '00', hex: '00']}
  - poll: {cq: a, status: local_qp_op_err}
---
title: mkey-violation | or the length has the wrong byte order
hosts: {a: {memory: {buffer: 64KiB}}}
steps: [connect: a, post_write: {qp: a, to: {at: a, address: $a.buffer.address + 8}, length: 64KiB}]
---
title: mkey-violation | page
hosts: {a: {qps: {qp: {memcpy: true}}, memory: {paged: {paged: true}, plain: 4KiB}}}
steps: [connect: a, post_memcpy: {qp: a, from: a.paged, to: a.plain}]
---
title: receive-missing-or-short | its DC target had no receive WQE
hosts: {a: {qps: {qp: {type: dci}}}, b: {srqs: {srq: {}}, dcts: {dct: {}}}}
steps: [post_send: {qp: a, dct: b, length: 100}, poll: {cq: a, status: rnr_retry_exc_err}]
---
title: page-fault-outlasts-retries | its DC target waited for a page
hosts: {a: {qps: {qp: {type: dci}}}, b: {srqs: {srq: {}}, dcts: {dct: {}}, memory: {m: {paged: true}}}}
steps:
  - hold_faults: b
  - post_write: {qp: a, dct: b, to: b.m, length: 100}
  - poll: {cq: a, status: rnr_retry_exc_err}
  - release_faults: b
---
title: fault-never-strikes | the run ended 1000000000 ns before it
hosts: [a]
steps: [outage: {host: a, after: 1s, time: 1s}]
---
title: wrong-pkey | both of limited members
link: infiniband
hosts: {a: {pkeys: [5]}, b: {pkeys: [5]}}
steps: [connect: {ends: [a, b], pkey_index: 1}, post_write: {qp: a, to: b}, poll: {cq: a, status: any}]
---
title: wrong-pkey | 0 is an empty entry
link: infiniband
hosts: [a, b]
steps: [connect: {ends: [a, b], pkey_index: 5}, post_write: {qp: a, to: b}, poll: {cq: a, status: any}]
---
title: none | a packet of the last connection arrives late
hosts: [a, b]
steps:
  - connect: {ends: [a, b], psn: 1000}
  - fault: {host: a, do: delay, time: 1ms, traffic: write, nth: 1}
  - post_write: {qp: a, to: b, text: old}
  - modify_qp: {qp: a, state: reset}
  - modify_qp: {qp: b, state: reset}
  - connect: {ends: [a, b], psn: 500000}
  - wait: 2ms
  - post_write: {qp: a, to: b, text: new}
  - poll: a
  - expect: {at: b, text: new}
---
title: none | the run ends when one end has reconnected
hosts: [a, b]
steps:
  - modify_qp: {qp: b, state: init}
  - modify_qp: {qp: a, state: init}
  - modify_qp: {qp: b, state: rtr, peer: a}
  - modify_qp: {qp: a, state: rtr, peer: b}
  - modify_qp: {qp: a, state: rts}
  - modify_qp: {qp: b, state: rts}
  - modify_qp: {qp: b, state: reset}
  - modify_qp: {qp: b, state: init}
  - modify_qp: {qp: b, state: rtr, peer: a, remote_psn: 777}
---
title: none | the error is polled on the QP's other CQ
hosts:
  a: {cqs: {s: {}, r: {}}, qps: {qp: {cq: s, receive_cq: r}}}
  b:
steps:
  - connect: [a, b]
  - post_recv: a
  - fail_qp: {host: a}
  - post_write: {qp: a, to: b, text: x, unchecked: true}
  - poll: {cq: a.s, status: wr_flush_err}
  - destroy: a.qp
---
title: none | the device fails a QP just before a transition
hosts: [a, b]
steps:
  - connect: [a, b]
  - fail_qp: {host: a}
  - expect_failure: {steps: [modify_qp: {qp: a, state: sqd}]}
---
title: none | a QP keeps its counter through a reset, and never posts again
hosts: [a, b]
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: b, text: x}
  - poll: a
  - modify_qp: {qp: a, state: reset}
  - modify_qp: {qp: b, state: reset}
  - overwrite: {at: a.qp.record, fields: {send_counter: 1}}
  - connect: [a, b]
  - destroy: a.qp
---
title: none | a late doorbell for a destroyed QP names another when it is swapped
hosts:
  a: {qps: {one: {}, two: {}}}
steps:
  - connect: a.one
  - connect: a.two
  - let: {name: n, value: $a.two.number}
  - post_nop: {qp: a.two, count: 2}
  - poll: {cq: a, count: 2}
  - destroy: a.two
  - mmio_write: {offset: $a.uar + 0x800, as: send_doorbell, fields: {wqe_index: 1, qpn: $n, ds: 1}}
---
title: none | the peer has gone on to serve another QP
hosts: [a, b, c]
steps:
  - connect: [a, b]
  - modify_qp: {qp: b, state: reset}
  - connect: [b, c]
  - post_write: {qp: a, to: b, length: 0}
  - poll: {cq: a, status: transport_retry_exc_err}
---
title: dbrec-not-zeroed | was 1 at the reset, and still counts from there
hosts: [a, b]
steps:
  - connect: [a, b]
  - post_write: {qp: a, to: b, text: old}
  - poll: a
  - modify_qp: {qp: a, state: reset}
  - modify_qp: {qp: b, state: reset}
  - overwrite: {at: a.qp.record, fields: {send_counter: 1}}
  - connect: [a, b]
  - overwrite: {at: b.buffer, hex: "000000"}
  # the driver goes on counting from 1
  - overwrite: {at: a.sq, entry: 1, fields: {opmod: 0, wqe_index: 1, opcode: nop, qpn: $a.qp.number, ds: 1, ce: 2}}
  - overwrite: {at: a.qp.record, fields: {send_counter: 2}}
  - ring_doorbell: {qp: a, entry: 1, record: false}
  - wait: 1ms
  - expect: {at: b, text: old}
---
title: byte-order | which does not exist; swapped it is
hosts: [a]
steps:
  - connect: a
  - post_nop: {qp: a, announce: record}
  - overwrite: {at: a.sq, entry: 0, offset: 4, be32: swap32($a.qp.number * 256 + 1)}
  - ring_doorbell: {qp: a, entry: 0, record: false}
  - wait: 1ms
---
title: peer-mismatch | its first PSN is 500
hosts: [a, b]
steps:
  - connect: {ends: [a, b], psn: 1000}
  - modify_qp: {qp: a, state: reset}
  - modify_qp: {qp: a, state: init}
  - modify_qp: {qp: a, state: rtr, peer: b}
  - modify_qp: {qp: a, state: rts, psn: 500}
  - post_write: {qp: a, to: b, text: x}
  - poll: {cq: a, status: any}
---
title: peer-mismatch | but the QP that is connected to this one
hosts:
  a: {qps: {one: {}, two: {}}}
  b: {qps: {one: {}, two: {}}}
steps:
  - connect: [a.one, b.one]
  - destroy: a.one
  - modify_qp: {qp: a.two, state: init}
  - modify_qp: {qp: b.two, state: init}
  - modify_qp: {qp: b.two, state: rtr, peer: a.two}
  - modify_qp: {qp: a.two, state: rtr, peer: b.two, remote_qpn: $b.one.number}
  - modify_qp: {qp: a.two, state: rts}
  - post_write: {qp: a.two, to: b, text: x}
  - poll: {cq: a, status: any}
---
title: bad-command-or-transition | is in state ERR, not RTS
hosts: [a]
steps:
  - connect: a
  - fail_qp: a
  - repeat: {times: 2, steps: [expect_failure: {steps: [modify_qp: {qp: a, state: sqd}]}]}
