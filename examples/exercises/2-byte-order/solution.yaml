# Numbers are big-endian. The payload is no number, and stays as it is.
- post_wqe:
    qp: alice
    segments:
      - hex: 0000000b 00010002 00000008 12345678
      - hex: 80000005 68656c6c 6f
