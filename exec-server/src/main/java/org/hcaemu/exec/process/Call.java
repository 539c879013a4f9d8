package org.hcaemu.exec.process;

/** A system call of a process on one of the server's files. */
public final class Call {
    public static final int NO_DESCRIPTOR = -1;

    private final Client client;
    private String name = "a call";
    private int descriptor = NO_DESCRIPTOR;
    private long place;

    public Call(Client client) {
        this.client = client;
    }

    public Client client() {
        return client;
    }

    /** What the trace calls it. */
    public String name() {
        return name;
    }

    public void name(String newName) {
        name = newName;
    }

    /**
     * Hands a descriptor of the server over to the process, which stores its own number for it as an {@code int}.
     *
     * @param at where it stores that; with 0, the number is the call's result
     */
    public void give(int serversDescriptor, long at) {
        descriptor = serversDescriptor;
        place = at;
    }

    public int descriptor() {
        return descriptor;
    }

    public long place() {
        return place;
    }
}
