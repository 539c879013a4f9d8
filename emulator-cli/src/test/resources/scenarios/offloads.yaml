hosts:
  alice: {sqs: {sq: {doorbell: blueflame}}}
  bob: {rqs: {rq: {entries: 8, refill: false, strip_vlan: true}}}
steps:
  - accept: {tir: bob, groups: "01:00:5e:00:00:01"}
  - post_frame: {sq: alice, frame: {to: bob}}
  - query: {object: bob.counters, fields: {out_of_buffer: 1}}
  - post_buffers: {rq: bob, count: 8}
  - post_frame: {sq: alice, insert_vlan: 100, frame: &plain {from: alice, to: bob, text: tagged, length: 100}}
  - poll_frame: {rq: bob, frame: *plain, fields: {cv: true, vlan_info: 100, rx_drop_counter: 1}}
  - modify_queue: {rq: bob, strip_vlan: false}
  - post_frame: {sq: alice, inline: true, frame: {<<: *plain, vlan: 7, priority: 2}}
  - poll_frame: {rq: bob, hex: 020000000002 020000000001 8100 4007, length: 146}
  - post_frame: {sq: alice, mss: 1000, frame: {to: bob, protocol: tcp, length: 2500, checksums: false}}
  - poll_frame: {rq: bob, count: 2, length: 1054, fields: {l4_ok: true}}
  - poll_frame: {rq: bob, length: 554}
  - post_frame: {sq: alice, frame: {to: "01:00:5e:00:00:02"}}
  - port: {host: alice, mtu: 200}
  - post_frame: {sq: alice, frame: {to: bob, length: 300}}
  - expect_drained: bob
  - post_frame: {sq: alice, multi_packet: true, count: 2, frame: {to: "01:00:5e:00:00:01", to_ip: "ff0e::1"}}
  - poll_frame: {rq: bob, count: 2, fields: {l3_hdr_type: ipv6}}
  - query_port: {host: bob, counters: ieee, fields: {a_frames_received_ok: 9}}
  - expect: {at: bob.rq.cq, entry: 0, fields: {vlan_info: 100}}
  - expect: {at: alice.sq, entry: 0, fields: {qpn: $alice.sq.number}}
  - modify_queue: {rq: bob, state: error}
  - expect_failure: {message: wr_flush_err, steps: [poll_frame: bob]}
  - port: {host: bob, up: false}
  - wait_async: {host: bob, event: port_down}
