# What happens to a link in the middle of a long message meets each packet at its own time.
hosts: {alice: {memory: {buffer: {size: 1MiB, pattern: 1}}}, bob: {memory: {buffer: 1MiB}}}
steps:
  - link: {host: [alice, bob], rate: 25Gb/s}
  - connect: [alice, bob]
  - outage: {host: alice, after: 9us, time: 10s}
  - post_write: {qp: alice, to: bob}
  - wait: 500us
  - query: {object: bob.qp, fields: {next_rcv_psn: 25}}
  - link: {host: alice, up: true}
  - poll: alice
  - flap: {host: alice, times: 1000, up: 1us, down: 1us}
  - wait: 10us
  - clear_outages: alice
  - link: {host: alice, queue: 0}
  - link: {host: alice, queue: unlimited}
  - post_write: {qp: alice, to: bob}
  - wait: 2us
  - fault: {host: alice, do: drop, psn: 1044, nth: 1}
  - poll: alice
  - expect_link: {host: alice, up: true, frames: {dropped: 1, queue_full: 0}}
