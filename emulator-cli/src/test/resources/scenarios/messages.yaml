hosts:
  alice: {endpoints: {out: {prepost: 1, backlog: 0}}}
  carol:
  bob:
    receive_contexts: [shared]
    endpoints: {from_alice: {context: shared, prepost: 1}, from_carol: {context: shared}}
    tags: {tag: {cache: none, user_keys: 0, provider_keys: 1}}
steps:
  - connect: {ends: [out, from_alice], mtu: 256}
  - connect: [carol.endpoint, from_carol]
  - send_message: {endpoint: carol, text: first}
  - send_message: {endpoint: alice, text: second}
  - expect_value: {value: $shared.unexpected, equals: 2}
  - expect_failure: {message: credit, steps: [send_message: {endpoint: alice, length: 1}]}
  - receive_message: {context: shared, name: got}
  - wait_message: {name: got, length: 5}
  - receive_message: {context: shared, name: got, length: 2}
  - wait_message: {name: got, status: truncated}
  - expect: {at: bob, text: first}
  - receive_message: {endpoint: from_carol, name: got}
  - expect_failure: {message: can never come, steps: [wait_message: got]}
  - destroy: from_carol
  - wait_message: {name: got, status: cancelled}
  - expect_failure: {message: is cancelled, steps: [wait_message: got]}
  - register: {of: bob, publish: key}
  - expect_failure: {message: was a miss, steps: [register: {of: bob, hit: true}]}
  - expect_failure: {message: provider key, steps: [register: {of: bob, publish: key}]}
