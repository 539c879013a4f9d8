# A DC target admits only initiators that present its access key. The initiator sees a plain remote access error.
version: 1
title: The initiator has another access key than the target
hosts:
  alice:
    qps:
      qp: {type: dci}
  bob:
    srqs: {srq: {}}
    dcts:
      dct: {dc_key: 0x1234}
steps:
  - arm_dct: bob
  - post_write: {qp: alice, dct: bob, dc_key: 0x4321, to: bob, length: 8}
  - poll: {cq: alice, status: remote_access_err}
  - wait_async: {host: bob, event: dct_key_violation}
