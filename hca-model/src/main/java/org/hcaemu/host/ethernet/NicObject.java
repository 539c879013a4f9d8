package org.hcaemu.host.ethernet;

/** Something that is open until it is closed, or until its {@link Nic} is. */
public abstract class NicObject implements AutoCloseable {
    /** The kinds of object, users before what they use. */
    enum Kind {
        FLOW_ENTRY("flow entry"),
        FLOW_GROUP("flow group"),
        FLOW_TABLE("flow table"),
        FLOW_COUNTER("flow counter"),
        TIR("TIR"),
        RQ("RQ"),
        SQ("SQ"),
        RMP("RMP"),
        TRANSPORT_DOMAIN("transport domain");

        private final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    final Nic nic;
    final Kind kind;
    private int number;
    private boolean open;
    private boolean closing;

    NicObject(Nic nic, Kind kind) {
        nic.requireOpen();
        this.nic = nic;
        this.kind = kind;
    }

    /** The device's number for it. */
    public final int number() {
        return number;
    }

    /**
     * Destroys the object. Closing it again does nothing.
     *
     * @throws org.hcaemu.host.CommandException if another object still uses it, and then nothing changes
     */
    @Override
    public final void close() {
        // A handler that runs during the command may close the object too.
        if (open && !closing) {
            closing = true;
            try {
                destroy();
            } finally {
                closing = false;
            }
            open = false;
            nic.objects.remove(this);
        }
    }

    @Override
    public final String toString() {
        return kind.label + " 0x" + Integer.toHexString(number);
    }

    /** The last step of a constructor. */
    final void opened(int deviceNumber) {
        number = deviceNumber;
        open = true;
        nic.objects.add(this);
    }

    abstract void destroy();

    /** Objects of one kind are closed in this order. */
    int closingOrder() {
        return 0;
    }

    /** The number to put into a command of this NIC. */
    final int numberIn(Nic user) {
        requireOpen();
        if (user != nic) {
            throw new IllegalArgumentException(this + " belongs to another NIC");
        }
        return number;
    }

    final void requireOpen() {
        if (!open) {
            throw new IllegalStateException(this + " is closed");
        }
    }
}
