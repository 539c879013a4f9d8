# Bytes that real adapters wrote or were given, each with the address of its public report.
# `hex` has one string for each structure, and `fields` what each decodes to.

read-refused:
  what: An RDMA READ that the peer refused
  report: https://github.com/ofiwg/libfabric/issues/4283
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000002 00000000 00000000 00000000 00000000 00008813 10012abe 0dd0c1d3"
  fields:
    - {opcode: 0xd, owner: 1, solicited: 1, cqe_format: 0, syndrome: 0x13, vendor_err_synd: 0x88, s_wqe_opcode: 0x10,
       qpn: 0x12abe, wqe_counter: 0xdd0, signature: 0xc1}

free-lkey-spdk:
  what: A SEND from a free key
  report: https://github.com/spdk/spdk/issues/961
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       000000b3 00000000 00000000 00000000 00000000 93005204 0a0019a1 c0921cd2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x52, s_wqe_opcode: 0xa,
       qpn: 0x19a1, wqe_counter: 0xc092, signature: 0x1c}

outside-key:
  what: A local protection error of an RDMA WRITE, of no stated cause
  report: https://github.com/spdk/spdk/issues/500
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000001 00000000 00000000 00000000 00000000 9d005304 0800011b 0008d0d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x53, s_wqe_opcode: 8,
       qpn: 0x11b, wqe_counter: 8, signature: 0xd0}

write-refused-spdk:
  what: An RDMA WRITE that the peer refused
  report: https://github.com/spdk/spdk/issues/1387
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       0000001f 00000000 00000000 00000000 00000000 00008813 08028f15 25322bd3"
  fields:
    - {opcode: 0xd, owner: 1, solicited: 1, cqe_format: 0, syndrome: 0x13, vendor_err_synd: 0x88, s_wqe_opcode: 8,
       qpn: 0x28f15, wqe_counter: 0x2532, signature: 0x2b}

path-mtus-differ:
  what: A SEND between ends whose path MTUs differed
  report: https://github.com/charmplusplus/charm/issues/2532
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       0000000b 00000000 00000000 00000000 00000000 00008a12 0a00e2dd 000025d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 0x12, vendor_err_synd: 0x8a, s_wqe_opcode: 0xa,
       qpn: 0xe2dd, wqe_counter: 0, signature: 0x25}

responder-protection:
  what: A local protection error of a receive, of no stated cause
  report: https://github.com/JBlaschke/diffBragg-Reproducer, README.md
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 20009232 00000000 00000300 00003c40 92083204 000180b8 0085a0e0"
  fields:
    - {opcode: 0xe, owner: 0, solicited: 0, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x32, s_wqe_opcode: 0,
       qpn: 0x180b8, wqe_counter: 0x85, signature: 0xa0}

no-receive-buffer:
  what: A SEND to a peer with no receive buffer
  report: unknown; a public file on GitHub that contains 00008716 0a001f8e
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00008716 0a001f8e 000027d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 0x16, vendor_err_synd: 0x87, s_wqe_opcode: 0xa,
       qpn: 0x1f8e, wqe_counter: 0, signature: 0x27}

weak-fence-commit:
  what: A READ whose key was invalidated with too weak a fence
  report: https://git.kernel.org/linus/074fca3a18e7e1e0d4d7dcc9d7badc43b90232f4
  card: ConnectX-5
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 93003204 100000b8 000524d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x32, s_wqe_opcode: 0x10,
       qpn: 0xb8, wqe_counter: 5, signature: 0x24}

weak-fence-mail:
  what: A READ whose response could not be scattered
  report: https://lore.kernel.org/r/CAN-5tyH1HO7yzzQLyb5z5Pq=OrHnKzmCrR2MffLguqsEA-mwWg@mail.gmail.com
  card: ConnectX-5 (MCX515A-CCAT)
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 93003204 10000122 0005bfd2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x32, s_wqe_opcode: 0x10,
       qpn: 0x122, wqe_counter: 5, signature: 0xbf}

umr-refused-nfs:
  what: A UMR that was refused
  report: https://lore.kernel.org/r/CAANLjFopp04JSOrOGivHkA2DcSFu9JER3P0_5MMYEZWfUutj6A@mail.gmail.com
  card: ConnectX-4
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 08007806 250000cd 024027d3"
  fields:
    - {opcode: 0xd, owner: 1, solicited: 1, cqe_format: 0, syndrome: 6, vendor_err_synd: 0x78, s_wqe_opcode: 0x25,
       qpn: 0xcd, wqe_counter: 0x240, signature: 0x27}

free-lkey-iser:
  what: A SEND from a key that the vendor says was free
  report: https://lore.kernel.org/r/CAANLjFrCLpX3nb3q7LpFPpLJKciU+1Hvmt_hxyTovQJM2-zQmg@mail.gmail.com
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 93005204 0a0001bd 45c8e0d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x52, s_wqe_opcode: 0xa,
       qpn: 0x1bd, wqe_counter: 0x45c8, signature: 0xe0}

free-lkey-iser-2:
  what: Another of the same report
  report: https://lore.kernel.org/r/CAANLjFrCLpX3nb3q7LpFPpLJKciU+1Hvmt_hxyTovQJM2-zQmg@mail.gmail.com
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 93005204 0a0001f4 004915d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x52, s_wqe_opcode: 0xa,
       qpn: 0x1f4, wqe_counter: 0x49, signature: 0x15}

write-refused-nvme:
  what: Two RDMA WRITEs that the peer refused
  report: https://lore.kernel.org/r/DE927C68B458BE418D582EC97927A9285505C9EA@ORSMSX113.amr.corp.intel.com
  card: ConnectX-5, firmware 16.19.1000
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00008813 08000240 0255bcd3"
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00008813 08000239 c2e59fd3"
  fields:
    - {opcode: 0xd, owner: 1, solicited: 1, cqe_format: 0, syndrome: 0x13, vendor_err_synd: 0x88, s_wqe_opcode: 8,
       qpn: 0x240, wqe_counter: 0x255, signature: 0xbc}
    - {opcode: 0xd, owner: 1, solicited: 1, cqe_format: 0, syndrome: 0x13, vendor_err_synd: 0x88, s_wqe_opcode: 8,
       qpn: 0x239, wqe_counter: 0xc2e5, signature: 0x9f}

umr-with-gaps:
  what: A UMR of a list with gaps
  report: https://lore.kernel.org/r/1801288254.2280763.1493207193850.JavaMail.zimbra@redhat.com
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 0f007806 2500002a 14a527d0"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 0, cqe_format: 0, syndrome: 6, vendor_err_synd: 0x78, s_wqe_opcode: 0x25,
       qpn: 0x2a, wqe_counter: 0x14a5, signature: 0x27}

iommu-read:
  what: A receive for which the IOMMU refused a read
  report: https://lore.kernel.org/r/1413097100.14743757.1492668219336.JavaMail.zimbra@redhat.com
  card: ConnectX-4 Lx
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 02005104 00000316 a71710e3"
  fields:
    - {opcode: 0xe, owner: 1, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x51, s_wqe_opcode: 0,
       qpn: 0x316, wqe_counter: 0xa717, signature: 0x10}

receive-free-key:
  what: A receive during a reset, with no fault of the IOMMU
  report: https://lore.kernel.org/r/1413097100.14743757.1492668219336.JavaMail.zimbra@redhat.com
  card: ConnectX-4 Lx
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 93005204 0000038c 052a29e3"
  fields:
    - {opcode: 0xe, owner: 1, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x52, s_wqe_opcode: 0,
       qpn: 0x38c, wqe_counter: 0x52a, signature: 0x29}

iommu-write:
  what: A receive with a page fault of the IOMMU
  report: https://lore.kernel.org/r/4501e9b1-47b4-970d-dfce-325687f64b91@arm.com
  card: ConnectX-6 (MT28908)
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 a9005604 000001e9 0054e8e2"
  fields:
    - {opcode: 0xe, owner: 0, solicited: 1, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x56, s_wqe_opcode: 0,
       qpn: 0x1e9, wqe_counter: 0x54, signature: 0xe8}

write-refused-patch:
  what: An RDMA WRITE that the peer refused
  report: https://lore.kernel.org/r/20211227123806.47530-1-dust.li@linux.alibaba.com
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00008813 080361b3 1ea142d3"
  fields:
    - {opcode: 0xd, owner: 1, solicited: 1, cqe_format: 0, syndrome: 0x13, vendor_err_synd: 0x88, s_wqe_opcode: 8,
       qpn: 0x361b3, wqe_counter: 0x1ea1, signature: 0x42}

write-refused-nfs:
  what: An RDMA WRITE that the peer refused
  report: https://lore.kernel.org/r/YKUsyKUFdL9IfLRp@unreal
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00008813 08000113 074767d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 0x13, vendor_err_synd: 0x88, s_wqe_opcode: 8,
       qpn: 0x113, wqe_counter: 0x747, signature: 0x67}

umr-of-free-key:
  what: A UMR of a key that had been freed
  report: https://git.kernel.org/linus/abb604a1a9c87255c7a6f3b784410a9707baf467
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 08007806 250011b9 000eddd2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 6, vendor_err_synd: 0x78, s_wqe_opcode: 0x25,
       qpn: 0x11b9, wqe_counter: 0xe, signature: 0xdd}

no-inline-header:
  what: An Ethernet send without the inline header that the card needs
  report: https://lore.kernel.org/r/1609757998.875103-1-xuanzhuo@linux.alibaba.com
  card: ConnectX-4 Lx
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 60106801 0a001dbb 000f9fd2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 1, vendor_err_synd: 0x68, s_wqe_opcode: 0xa,
       qpn: 0x1dbb, wqe_counter: 0xf, signature: 0x9f}

unpadded-umr:
  what: A UMR whose translations were not padded
  report: https://lore.kernel.org/r/20221122022559.89459-10-saeed@kernel.org
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 86006802 2500104f 0000bbd2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 2, vendor_err_synd: 0x68, s_wqe_opcode: 0x25,
       qpn: 0x104f, wqe_counter: 0, signature: 0xbb}

garbage:
  what: Translations in place of a control segment
  report: https://git.kernel.org/linus/c326f9c68921e2f14dfcecb2f6b4216313d50248
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 01006802 010008f4 de1459d2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 2, vendor_err_synd: 0x68, s_wqe_opcode: 1,
       qpn: 0x8f4, wqe_counter: 0xde14, signature: 0x59}

garbage-flush:
  what: The flush that followed it
  report: https://git.kernel.org/linus/c326f9c68921e2f14dfcecb2f6b4216313d50248
  kind: cqe
  hex:
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 0100f905 010008f4 de15cfd2"
  fields:
    - {opcode: 0xd, owner: 0, solicited: 1, cqe_format: 0, syndrome: 5, vendor_err_synd: 0xf9, s_wqe_opcode: 1,
       qpn: 0x8f4, wqe_counter: 0xde15, signature: 0xcf}

ethernet-receive-key:
  what: An Ethernet receive into a key that was gone
  report: https://git.kernel.org/linus/665a7e13c220bbde55531a24bd5524320648df10
  kind: cqe
  hex:
    - "00000000 044a0000 00000000 20009332 55000000 fbcc0000 00000000 07180000
       00000000 00000000 00000000 0000004a 00003bc7 93013204 00000000 0000bfe0"
  fields:
    - {opcode: 0xe, owner: 0, solicited: 0, cqe_format: 0, syndrome: 4, vendor_err_synd: 0x32, s_wqe_opcode: 0,
       qpn: 0, wqe_counter: 0, signature: 0xbf}

no-inline-header-wqe:
  what: The WQE of no-inline-header
  report: https://lore.kernel.org/r/1609757998.875103-1-xuanzhuo@linux.alibaba.com
  card: ConnectX-4 Lx
  kind: wqe
  hex:
    - "00000f0a 001dbb03 00000008 00000000 00000000 00000000 00000000 00000000
       0000002b 00080000 00000005 9ee30800 00000000 00000000 00000000 00000000"
  fields:
    - {opmod: 0, wqe_index: 0xf, opcode: 0xa, qpn: 0x1dbb, ds: 3, fm_ce_se: 8}

unpadded-umr-wqe:
  what: The WQE of unpadded-umr
  report: https://lore.kernel.org/r/20221122022559.89459-10-saeed@kernel.org
  kind: wqe
  hex:
    - "00000025 00104f0c 00000000 00182e00 90000000 00020000 00000000 20000000
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       08000000 486a0002 08000000 0e100002 08000000 0cdb0002 08000000 0e820002
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000"
  fields:
    - {opmod: 0, wqe_index: 0, opcode: 0x25, qpn: 0x104f, ds: 0xc, fm_ce_se: 0}

garbage-wqe:
  what: What the card took for a WQE in garbage
  report: https://git.kernel.org/linus/c326f9c68921e2f14dfcecb2f6b4216313d50248
  kind: wqe
  hex:
    - "00000001 d9ed8002 00000001 d9ed9002 00000001 d9eda002 00000001 d9edb002
       00000001 d9edc002 00000001 d9edd002 00000001 d9ede002 00000001 d9edf002"
  fields:
    - {opmod: 0, wqe_index: 0, opcode: 1, qpn: 0xd9ed80, ds: 2, fm_ce_se: 1}

command-entry:
  what: A forced TEARDOWN_HCA as Linux posted it
  report: https://lore.kernel.org/r/YPkU4HZwKMf9kuBH@syu-laptop
  kind: command
  hex:
    - "07000000 00000010 00000000 00000000 01030000 00000000 00000001 00000000
       00000000 00000000 00000000 00000000 00000000 00000000 00000010 3fc50001"
  fields:
    - {type: 7, inlen: 0x10, opcode: 0x103, outlen: 0x10, token: 0x3f, sig: 0xc5, status_own: 1}

pci-capabilities:
  what: The first 256 bytes of configuration space
  report: https://lore.kernel.org/r/f0831ca3-3c41-9c11-9e7a-267753f9f1fa@huawei.com
  card: ConnectX-5 Ex
  kind: pci
  hex:
    - "b3151910 46051000 00000002 08008000 0c000000 00080000 00000000 00000000
       00000000 00000000 00000000 b3150800 000070e6 60000000 00000000 ff010000
       0100c381 08000000 039ccc80 00780000 00000000 00000000 00000000 00200001
       10480200 e28fe011 5f290000 04714100 08000411 00000000 00000000 00000000
       00000000 17000100 40000000 1e008001 04001e00 00000000 00000000 11c03f80
       00200000 00300000 00000000 00000000 00000000 00000000 00000000 00000000
       09401800 0a000020 f01a0000 00000000 20000080 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000"
  fields:
    - {vendor: 0x15b3, device: 0x1019, class_code: 0x20000, subsystem_vendor: 0x15b3, subsystem: 8}

pci-header:
  what: The header of configuration space
  report: https://lore.kernel.org/r/BYAPR21MB12703228F3E7A8B8158EB054BF129@BYAPR21MB1270.namprd21.prod.outlook.com
  card: ConnectX-5, firmware 16.25.8352
  kind: pci
  hex:
    - "b3151710 46051000 00000002 08000000 0c0000f8 00000000 00000000 00000000
       00000000 00000000 00000000 b3158000 0000e0fb 60000000 00000000 ff010000"
  fields:
    - {vendor: 0x15b3, device: 0x1017, class_code: 0x20000, subsystem_vendor: 0x15b3, subsystem: 0x80}

cnp:
  what: A congestion notification of RoCE v2
  report: https://github.com/secdev/scapy, test/contrib/roce.uts
  card: ConnectX-4 Lx
  kind: roce
  hex:
    - "e41d2dab 2bc27cfe 90643b32 080045c2 003c718c 40004011 91610a00 11010a00
       12010000 12b70028 00008100 ffff4000 01180000 00000000 00000000 00000000
       00000000 000082fd 002a"
  fields:
    - {opcode: 0x81, dest_qp: 0x118, psn: 0, icrc: 0x82fd002a}

v1-write:
  what: An RDMA WRITE of RoCE v1
  report: https://github.com/secdev/scapy, test/contrib/roce.uts
  kind: roce
  hex:
    - "7cfe9075 3cd87cfe 90753cd8 89156020 00000028 1b400000 00000000 00000000
       ffff0f00 00020000 00000000 00000000 ffff0f00 00020a70 ffff0000 010a80a7
       88bc0000 55d4c072 60000000 47b30000 00050000 00000100 0000e3d8 56bb"
  fields:
    - {opcode: 0xa, dest_qp: 0x10a, psn: 0xa788bc, icrc: 0xe3d856bb}

v1-ack:
  what: An acknowledgement of RoCE v1
  report: https://github.com/secdev/scapy, test/contrib/roce.uts
  kind: roce
  hex:
    - "7cfe9075 3cd87cfe 90753cd8 89156020 00000014 1b400000 00000000 00000000
       ffff0f00 00020000 00000000 00000000 ffff0f00 00021140 ffff0000 010900a7
       88c00000 000525f0 c038"
  fields:
    - {opcode: 0x11, dest_qp: 0x109, psn: 0xa788c0, icrc: 0x25f0c038}

vlan-send:
  what: A SEND in a VLAN
  report: https://github.com/enjoy-digital/liteeth, test/test_rocev2.py
  kind: roce
  hex:
    - "10e2d500 0000b859 9f077e2a 81000001 08004502 00ec9d4d 40004011 1929c0aa
       0102c0aa 0132fa4f 12b700d8 00000440 ffff00de aded80fe dfed001e eac80000
       55f5d63c 3020001e ecca0000 55f5d63c 3820001e eecc0000 55f5d63c 4020001e
       f0ce0000 55f5d63c 4820001e f2d00000 55f5d63c 5020001e f4d20000 55f5d63c
       5820001e f6d40000 55f5d63c 6020001e f8d60000 55f5d63c 6820001e fad80000
       55f5d63c 7030001e fcda0000 55f5d63c 7830001e fedc0000 55f5d63c 8030001f
       00de0000 55f5d63c 8830001f 02e00000 55f5d63c 9030001f 04e20000 55f5d63c
       9830001f 06e40000 55f5d63c a030001f 08e60000 55f5d63c a8301e08 3ed6"
  fields:
    - {opcode: 4, dest_qp: 0xdeaded, psn: 0xfedfed, icrc: 0x1e083ed6}

vlan-ack:
  what: An acknowledgement in a VLAN
  report: https://github.com/enjoy-digital/liteeth, test/test_rocev2.py
  kind: roce
  hex:
    - "10e2d500 0000b859 9f077e2a 81000001 08004502 00309d4e 40004011 19e4c0aa
       0102c0aa 0132fa4f 12b7001c 00001140 ffff00de aded00cf 7bf70000 000259ca
       eaf7"
  fields:
    - {opcode: 0x11, dest_qp: 0xdeaded, psn: 0xcf7bf7, icrc: 0x59caeaf7}

v2-write:
  what: An RDMA WRITE of RoCE v2
  report: unknown; a public file on GitHub that contains cd0412b7006800000a40ffff00000011
  kind: roce
  hex:
    - "8af3fbb9 7531b883 0367c5d0 08004502 007c0f70 40004011 88d7c612 0b01c612
       0b02cd04 12b70068 00000a40 ffff0000 00118012 34560000 615eb7c6 b0000000
       02140000 00405ad9 5cd356d5 48cf42c1 44fb7efd 70f76ae9 6ce366e5 189f1291
       148b0e8d 00873ab9 3cb336b5 28af22a1 245bde5d d057ca49 cc43c645 f87ff271
       f46bee6d e067ef63 811a"
  fields:
    - {opcode: 0xa, dest_qp: 0x11, psn: 0x123456, icrc: 0xef63811a}

v2-ack:
  what: An acknowledgement of RoCE v2
  report: unknown; a public file on GitHub that contains cdda12b7001c00001140ffff00000012
  kind: roce
  hex:
    - "8af3fbb9 7531b883 0367c5d0 08004502 00300f87 40004011 890cc612 0b01c612
       0b02cdda 12b7001c 00001140 ffff0000 00120012 34580000 000338ee 4174"
  fields:
    - {opcode: 0x11, dest_qp: 0x12, psn: 0x123458, icrc: 0x38ee4174}

success:
  what: An Ethernet SEND, and its CQE
  report: unknown; a public file on GitHub that contains 00004863 2a39b102
  kind: exchange
  hex:
    - "0000000a 00115003 00000008 00000000 00000000 c0000000 00000000 00000000
       0000022a 00008a0b 00007fc5 9a5b2000"
    - "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00004863 2a39b102 0a001150 00003f00"

create-qp-exhausted:
  what: The input and output of CREATE_QP when QPs have run out
  report: https://lore.kernel.org/r/CY5PR11MB65342B7EDE1F12E1012ACC09DDB99@CY5PR11MB6534.namprd11.prod.outlook.com
  card: ConnectX-4, firmware 12.28.2006
  kind: exchange
  hex:
    - "05000002 00000000 00000000 00000000 00000000 00000000 00001800 00000018
       00384800 00000018 0001ff4b 03000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 00000000 00000115 00000000 00000000
       00000000 00000000 00000600 00000000 00000011 00000115 0000000a 67c35b40
       00000000 00000101 00000000 00000000 00000000 00000000 00000000 00000001
       00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
       00000000 00000000 00000000 00000000 0000000a 5f658000 0000000a 5f788000"
    - "05000000 0065b500 00000000 00000000"

create-qp-ok:
  what: The output of a CREATE_QP that succeeded
  report: https://lore.kernel.org/r/CY5PR11MB65342B7EDE1F12E1012ACC09DDB99@CY5PR11MB6534.namprd11.prod.outlook.com
  card: ConnectX-4, firmware 12.28.2006
  kind: exchange
  hex:
    - "00000000 00000000 00040121 00000000"
