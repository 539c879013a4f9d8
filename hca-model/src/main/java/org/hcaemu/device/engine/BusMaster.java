package org.hcaemu.device.engine;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Extents;
import org.hcaemu.bus.Memory;

/** The device's way to host memory. While the platform has not enabled bus mastering, every access fails. */
public final class BusMaster implements Memory {
    private final Memory host;
    private boolean enabled;

    public BusMaster(Memory host) {
        this.host = host;
    }

    public void enable(boolean on) {
        enabled = on;
    }

    public boolean isEnabled() {
        return enabled;
    }

    @Override
    public boolean watch(long address, Runnable listener) {
        return host.watch(address, listener);
    }

    @Override
    public void unwatch(long address, Runnable listener) {
        host.unwatch(address, listener);
    }

    @Override
    public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
        return enabled && host.read(address, to, offset, length);
    }

    @Override
    public boolean write(long address, DirectBuffer from, int offset, int length) {
        return enabled && host.write(address, from, offset, length);
    }

    @Override
    public long readDword(long address) {
        return enabled ? host.readDword(address) : UNMAPPED;
    }

    @Override
    public boolean publish(long address, DirectBuffer from, int offset, int length) {
        return enabled && host.publish(address, from, offset, length);
    }

    @Override
    public boolean view(long address, int length, DirectBuffer view) {
        return enabled && host.view(address, length, view);
    }

    @Override
    public int extend(DirectBuffer view, Extents more) {
        return enabled ? host.extend(view, more) : 0;
    }

    @Override
    public int scatter(DirectBuffer from, int offset, Extents to) {
        return enabled ? host.scatter(from, offset, to) : 0;
    }
}
