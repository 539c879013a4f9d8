# Only a CQE tells a driver that WQEBBs are free again. This one signals nothing, and posts a fifth WQE over the first.
# It gets away with it as long as the device happens to be quick.
version: 1
title: Nothing is signalled
hosts:
  alice:
    qps:
      qp: {sq_entries: 4, signal_all: false}
  bob:
steps:
  - connect: [alice, bob]
  - post_write: {qp: alice, to: bob, text: unsignalled, count: 5, unchecked: true}
