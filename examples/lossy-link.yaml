# One RDMA WRITE of 1 MiB, in RoCE v2 over IPv4, while 5% of the frames are lost in each direction.
# Try --show fault to see each loss, --pcap lossy.pcap for Wireshark, and --seed for other luck.
version: 1
title: 1 MiB through 5% loss
seed: 1
show: [wqe, cqe]
hosts:
  alice:
    memory:
      source: {size: 1MiB, pattern: 7}
  bob:
    memory:
      target: 1MiB
steps:
  - link: {host: [alice, bob], rate: 25Gb/s, delay: 500ns}
  - fault: {host: [alice, bob], do: drop, probability: 5%}
  - connect: {ends: [alice, bob], roce: v2_ipv4, mtu: 1024, timeout: 8}
  - post_write: {qp: alice, from: source, to: target}
  - poll: alice
  - expect: {at: target, pattern: 7}
  - expect_link: {host: alice, frames: {dropped: {at_least: 1}}}
  - query: alice.counters
  - query: bob.counters
