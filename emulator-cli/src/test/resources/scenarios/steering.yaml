hosts:
  card:
    domains: [other]
    sqs: {sq: {domain: other}}
    rmps: {shared: 4}
    rqs: {striding: {size: 4KiB, stride: 256, compress: hash}, pooled: {rmp: shared}}
    tirs: {hashed: {rqs: striding, hash: toeplitz, l4: udp}, direct: pooled}
    tables: {first: {miss: second}, second: 1, out: {type: transmit}}
    flows:
      subnet: {table: first, match: {from_ip: 10.1.0.0/16, vlan: none}, to: hashed}
      ports: {table: second, match: {ip_protocol: 17, udp_dport: {value: 0x100, mask: 0xff00}}, to: direct}
      quiet: {table: out, match: {udp_port: 0x101}, action: drop}
steps:
  - together: [repeat: {times: 4, steps: [frame_in: {frame: {from_ip: 10.1.2.3}}]}]
  - poll_frame: {rq: striding, count: 4, compressed: true, frame: {from_ip: 10.1.2.3}}
  - frame_in: {frame: {from_ip: 10.2.0.1, to_port: 0x200}}
  - expect_drained: pooled
  - post_frame: {sq: card, frame: {to: card, to_port: 0x101}}
  - post_frame: {sq: card, frame: {to: card, to_port: 0x1ff}}
  - poll_frame: {rq: pooled, frame: {to: card, to_port: 0x1ff}}
  - expect_failure: {message: there is, steps: [expect_drained: {sq: card}]}
  - spread: {tir: hashed, rqs: pooled}
  - frame_in: {frame: {from_ip: 10.1.2.3}}
  - poll_frame: {rq: pooled, compressed: false}
  - destroy: subnet
  - frame_in: {frame: {from_ip: 10.1.2.3}}
  - expect_drained: pooled
