hosts:
  alice:
  bob:
    pools: {huge: 64KiB}
    cqs: {cq: {pool: huge}}
    memory: {buffer: 4KiB, loose: {registered: false}}
    keys:
      readable: {type: region, of: buffer, access: [remote_read]}
      joined: {type: indirect, of: [{at: buffer, offset: 10, length: 2}, {at: buffer, offset: 20, length: 2}]}
      fast: fast
      window: window2
steps:
  - expect_value: {value: $huge.used, equals: 4KiB}
  - connect: [alice, bob]
  - post_write: {qp: alice, to: joined, text: abcd}
  - expect: {at: bob, offset: 20, text: cd}
  - post_register: {qp: bob, key: fast, of: loose}
  - post_write: {qp: alice, to: {at: fast, offset: 1}, text: filled}
  - expect: {at: loose, offset: 1, text: filled}
  - post_invalidate: {qp: bob, key: fast}
  - query: {object: fast, fields: {free: true}}
  - post_bind: {qp: bob, key: window, of: {offset: 64, length: 8}, access: remote_write}
  - post_write: {qp: alice, to: window, text: window}
  - expect: {at: bob, offset: 64, text: window}
  - poll: {cq: bob, count: 3}
  - post_recv: bob
  - post_send: {qp: alice, text: done, invalidate: $window.key}
  - poll: {cq: bob, fields: {inval_rkey: $window.key}}
  - post_read: {qp: alice, from: {at: readable, length: 4}}
  - poll: {cq: alice, count: 5}
  - post_write: {qp: alice, to: readable, text: no}
  - poll: {cq: alice, status: remote_access_err}
  - query: {object: alice.counters, fields: {req_remote_access_errors: {at_least: 1}}}
  - expect_finding: {host: bob, rule: mkey-violation}
