# A PCI reset takes all that the driver has set up. This one has not noticed, and posts to a QP that is gone.
version: 1
title: An adapter is reset under its driver
hosts: [alice]
steps:
  - connect: alice
  - pci_reset: alice
  - post_nop: alice
  - expect_empty: alice
