package org.hcaemu.host.verbs;

import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** Something that is open until it is closed, or until the device or context that it came from is. */
public abstract class VerbsObject implements AutoCloseable {
    final VerbsScope scope;

    // The scope's list of open objects, oldest first.
    @Nullable
    VerbsObject older;

    @Nullable
    VerbsObject newer;

    private int users;
    private boolean open;
    private boolean doomed;
    private boolean closing;

    VerbsObject(VerbsScope scope) {
        scope.requireOpen();
        this.scope = scope;
    }

    /**
     * Destroys the object. Closing it again does nothing.
     *
     * @throws IllegalStateException if another object still uses it, and then nothing changes
     */
    @Override
    public final void close() {
        // A handler that runs during the command may close the object too.
        if (!open || closing) {
            return;
        }
        if (users > 0) {
            throw new IllegalStateException(this + " is still used by " + describeUsers(users));
        }
        closing = true;
        try {
            destroy();
        } finally {
            closing = false;
        }
        open = false;
        scope.remove(this);
    }

    /** Closes the object now if nothing uses it, and else when its last user is closed. */
    @Internal
    public final void closeWhenUnused() {
        doomed = true;
        if (users == 0) {
            close();
        }
    }

    public final boolean isOpen() {
        return open;
    }

    final boolean isClosing() {
        return closing;
    }

    /** The last step of a constructor. */
    final void opened() {
        open = true;
        scope.add(this);
    }

    abstract void destroy();

    String describeUsers(int count) {
        return count == 1 ? "1 object" : count + " objects";
    }

    final void requireOpen() {
        if (!open) {
            throw new IllegalStateException(this + " is closed");
        }
    }

    /** Checks that an object of this scope may use this one. */
    final void requireUsableIn(VerbsScope user) {
        requireOpen();
        if (scope != user) {
            throw new IllegalArgumentException(this + " belongs to another device or context");
        }
    }

    /** Another device's key or number means nothing on this one. */
    final void requireOnDeviceOf(VerbsObject user) {
        if (scope.driver != user.scope.driver) {
            throw new IllegalArgumentException(this + " belongs to another device than " + user);
        }
    }

    /** Checks that a library which works on this device may use the object. */
    @Internal
    public final void requireUsableOn(RdmaDevice device) {
        requireUsableIn(device.scope());
    }

    final boolean isUsed() {
        return users > 0;
    }

    final void hold() {
        users++;
    }

    final void letGo() {
        if (--users == 0 && doomed) {
            close();
        }
    }

    final CommandChannel commands() {
        return scope.driver.commands();
    }

    static String named(String kind, int number) {
        return kind + " 0x" + Integer.toHexString(number);
    }
}
