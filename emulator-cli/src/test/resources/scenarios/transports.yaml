hosts:
  alice:
    qps: {uc: uc, ud: ud, rc: rc, xrc: xrc_send}
  bob:
    srqs: {shared: 3, target: {xrcd: bob.xrcd}}
    qps: {uc: uc, ud: {type: ud, qkey: 0x1234}, rc: {srq: shared}, xrc: xrc_receive}
steps:
  - connect: {ends: [alice.uc, bob.uc], roce: v1}
  - post_write: {qp: alice.uc, to: bob, text: unreliable}
  - expect: {at: bob, text: unreliable}
  - expect_frame: {host: alice, headers: {ethernet_header: {ethertype: roce}}}
  - post_recv: {qp: bob.ud, count: 2}
  - post_send: {qp: alice.ud, peer: bob.ud, qkey: 0x4321, text: refused}
  - expect_empty: bob
  - post_send: {qp: alice.ud, peer: bob.ud, text: datagram}
  - poll: {cq: bob, length: 48, fields: {rqpn: $alice.ud.number}}
  - expect: {at: bob, offset: 40, text: datagram}
  - join: {qp: bob.ud, group: 239.1.2.3}
  - post_send: {qp: alice.ud, group: 239.1.2.3, qkey: 0x1234, text: everybody}
  - poll: bob
  - expect: {at: bob, offset: 40, text: everybody}
  - leave: {qp: bob.ud, group: 239.1.2.3}
  - repeat: {times: 3, steps: [expect_frame: {host: alice, headers: {ipv4_header: {source_ip: $alice.ip}}}]}
  - connect: {ends: [alice.rc, bob.rc], roce: v2_ipv6, vlan: 100, priority: 3}
  - post_recv: {srq: shared, count: 2}
  - arm_srq: {srq: shared, limit: 2}
  - post_send: {qp: alice.rc, text: shared}
  - expect_frame: {host: alice, headers: {vlan_tag: {vid: 100, pcp: 3, ethertype: ipv6}}}
  - poll: {cq: bob, length: 6}
  - wait_async: {host: bob, event: srq_limit_reached}
  - connect: [alice.xrc, bob.xrc]
  - post_recv: {srq: target, id: 9}
  - post_send: {qp: alice.xrc, srq: target, text: extended}
  - poll: {cq: bob, id: 9}
  - expect: {at: bob, text: extended}
  - poll: {cq: alice, count: 6}
