package org.hcaemu.host.verbs;

/** What a peer needs to reach a region by RDMA. */
public record RemoteRegion(long address, long length, int rkey) {}
