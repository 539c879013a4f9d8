# Each protection key names a PD of its own. A portable key, 64 bits, is all that a peer needs to reach memory under
# the same tag, and is of no use under another.
version: 1
title: Authorization keys
show: [service, cqe, fault]
hosts:
  alice:
    tags: {red: 1, blue: {protection_key: 2, scalable: true}}
    connections: {to_red: red, to_blue: blue}
  bob:
    memory:
      secret: {text: red's own, registered: false}
      public: {registered: false}
    tags: {red: 1, blue: {protection_key: 2, scalable: true, rank: 1, ranks: 2}}
    connections: {to_red: red, to_blue: blue}
steps:
  - connect: [alice.to_red, bob.to_red]
  - connect: [alice.to_blue, bob.to_blue]
  - register: {of: secret, tag: red, publish: red_key}
  - keyed_read: {connection: alice.to_red, key: $red_key, length: 9}
  - expect: {at: alice, text: red's own}
  - note: The key holds the page, and the index of a descriptor that the peer reads by RDMA.
  - overwrite: {at: alice, be64: $red_key}
  - dump: {at: alice, as: portable_key}
  - note: Under a scalable tag the key is a small number that the application chooses.
  - register: {of: public, tag: blue, publish: blue_key, user_key: 5}
  - keyed_write: {connection: alice.to_blue, key: 5, text: hello}
  - expect: {at: public, text: hello}
  - note: Even with the address and rkey in hand, blue can't touch red's memory.
  - keyed_write: {connection: alice.to_blue, key: $red_key, resolve_by: to_red, text: stolen, status: remote_access_err}
  - expect_finding: {host: bob, rule: mkey-violation}
  - expect: {at: secret, text: red's own}
