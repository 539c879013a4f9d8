# Flow entries are tried in order. Here they drop telnet, tag DNS and give it a queue of its own, and spread the rest
# over two queues by the Toeplitz hash.
version: 1
title: Flow steering and RSS
hosts:
  client:
  server:
    rqs: [dns, even, odd]
    tirs: {to_dns: dns, rss: [even, odd]}
    flow_counters: [refused]
    flows:
      telnet: {match: {tcp_port: 23}, action: drop, counter: refused}
      lookups: {match: {udp_port: 53}, to: to_dns, tag: 0x53}
      rest: {match: {to: server}, to: rss}
steps:
  - post_frame: {sq: client, frame: {from: client, to: server, protocol: tcp, to_port: 23}}
  - poll_frame: {sq: client}
  - query: {object: refused, fields: {packets: 1}}
  - note: The adapter fills in the checksums, and the peer's CQE says that they are right.
  - post_frame: {sq: client, checksums: [ip, l4], frame: {from: client, to: server, to_port: 53, checksums: false}}
  - poll_frame: {rq: dns, fields: {flow_tag: 0x53, l3_ok: true, l4_ok: true}}
  - note: This is the first vector of Microsoft's RSS verification suite. Its hash is even.
  - post_frame:
      sq: client
      frame: {to: server, protocol: tcp, from_ip: 66.9.149.187, from_port: 2794, to_ip: 161.142.100.80, to_port: 1766}
  - poll_frame: {rq: even, fields: {rss_hash_result: 0x51ccc178}}
  - expect_drained: odd
