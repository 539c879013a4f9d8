# One DC initiator talks to two targets with no connection set up, and an error fails only its own stream.
version: 1
title: Dynamic connections
hosts:
  alice:
    qps:
      qp: {type: dci, streams: 2}
  bob:
    srqs: {srq: {}}
    dcts:
      dct: {dc_key: 0x1234}
  carol:
    srqs: {srq: {}}
    dcts:
      dct: {dc_key: 0x5678, full_handshake: true}
steps:
  - post_recv: {srq: bob}
  - post_recv: {srq: carol}
  - post_send: {qp: alice, dct: bob, text: for bob}
  - poll: alice
  - poll: {cq: bob, length: 7}
  - note: Carol's target demands a full handshake, so this request waits for a round trip.
  - post_send: {qp: alice, dct: carol, stream: 1, text: for carol}
  - poll: alice
  - poll: {cq: carol, length: 9}
  - note: Bob drains his target. Alice's stream to it fails, and her other stream works on.
  - drain_dct: bob
  - wait_async: {host: bob, event: dct_drained}
  - post_write: {qp: alice, dct: bob, to: bob, length: 8}
  - poll: {cq: alice, status: transport_retry_exc_err}
  - post_write: {qp: alice, dct: carol, stream: 1, to: carol, length: 8}
  - poll: alice
  - reset_stream: {qp: alice, stream: 0}
  - post_read: {qp: alice, dct: carol, from: carol, length: 8}
  - poll: alice
