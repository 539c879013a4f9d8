package org.hcaemu.exec.process;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.BitUtil;
import org.hcaemu.exec.os.Libc;

/** Pages of a process that an adapter may reach, under bus addresses that nothing else has. */
public final class Mapping {
    /** A bus address is a mapping's number, and then this many bits. Number 0 is the server's own RAM. */
    static final int SHIFT = 40;

    /** Bus and virtual addresses agree in this many low bits, so a page list can use pages of up to this size. */
    public static final int LOG_LARGEST_PAGE = 30;

    final int number;
    final Client client;

    private final long address;
    private final long first;
    private final long end;
    private final long toBus;
    /** The ranges that the process has unmapped since, each as its start and its end. */
    private final List<long[]> lost = new ArrayList<>(0);

    private boolean followsAddresses;
    private String host = "";
    private String object = "";

    Mapping(int number, Client client, long address, long length) {
        this.number = number;
        this.client = client;
        this.address = address;
        first = address & -Libc.PAGE;
        end = BitUtil.align(address + length, (long) Libc.PAGE);
        toBus = ((long) number << SHIFT) - (address & -(1L << LOG_LARGEST_PAGE));
    }

    public Client client() {
        return client;
    }

    /** Where the memory starts in its process. */
    public long address() {
        return address;
    }

    /** Where it starts for the adapter. */
    public long busAddress() {
        return address + toBus;
    }

    /** The bus addresses of the pages of this size that cover it. */
    public long[] pages(int logSize) {
        long start = first >>> logSize;
        long[] pages = new long[(int) (((end - 1) >>> logSize) - start + 1)];
        Arrays.setAll(pages, i -> ((start + i) << logSize) + toBus);
        return pages;
    }

    /** Notes what the memory is for, as findings name it. */
    public void name(String newHost, String newObject) {
        host = newHost;
        object = newObject;
    }

    public String host() {
        return host;
    }

    public String object() {
        return object;
    }

    long virtual(long busAddress) {
        return busAddress - toBus;
    }

    boolean covers(long from, int length) {
        return from >= first && from + length <= end;
    }

    /** The bytes from an address to the end of its last page. */
    long remaining(long from) {
        return end - from;
    }

    /** As with on-demand paging, memory that is mapped in place of the old is meant. */
    public void followAddresses() {
        followsAddresses = true;
    }

    void lose(long from, long to) {
        if (!followsAddresses
                && from < end
                && to > first
                && lost.stream().noneMatch(range -> range[0] <= from && to <= range[1])) {
            lost.add(new long[] {from, to});
        }
    }

    /** Whether any of these bytes were unmapped. The addresses may since have got other pages. */
    boolean hasLost(long from, int length) {
        for (int i = 0; i < lost.size(); i++) {
            if (from < lost.get(i)[1] && from + length > lost.get(i)[0]) {
                return true;
            }
        }
        return false;
    }
}
