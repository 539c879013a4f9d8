package org.hcaemu.cli.scenario;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Memory;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.Bytes;

/** A run of a host's memory that steps read and write: a buffer, a ring, a doorbell record, or plain RAM. */
public interface Site {
    /** The bytes that it has, or {@link Long#MAX_VALUE} if it is RAM. */
    long length();

    /** The bytes of one entry, or 0 unless it is a ring. A ring's offsets wrap. */
    default int stride() {
        return 0;
    }

    void read(long offset, byte[] to);

    void write(long offset, byte[] from);

    static Site of(HostBuffer buffer) {
        return new OfBuffer(buffer);
    }

    static Site of(Ring ring) {
        return new OfRing(ring);
    }

    static Site of(ScenarioHost host, DoorbellRecord record) {
        return of(host.running().memory(), record.deviceAddress(), QpDoorbellRecord.SIZE);
    }

    /** The bytes from a device address on. */
    static Site of(Memory memory, long address, long length) {
        return new OfMemory(memory, address, length);
    }

    /** A copy of some bytes. */
    static Site of(Bytes bytes) {
        HostMemory memory = new HostMemory();
        memory.write(0, bytes.buffer(), 0, bytes.length());
        return of(memory, 0, bytes.length());
    }

    /** A buffer, from its start. */
    record OfBuffer(HostBuffer buffer) implements Site {
        @Override
        public long length() {
            return buffer.length();
        }

        @Override
        public void read(long offset, byte[] to) {
            buffer.get(offset, new UnsafeBuffer(to), 0, to.length);
        }

        @Override
        public void write(long offset, byte[] from) {
            buffer.put(offset, from);
        }
    }

    /** A ring, from its entry 0. */
    record OfRing(Ring ring) implements Site {
        @Override
        public long length() {
            return (long) ring.size() * ring.stride();
        }

        @Override
        public int stride() {
            return ring.stride();
        }

        @Override
        public void read(long offset, byte[] to) {
            int beforeWrap = beforeWrap(offset, to.length);
            ring.buffer().get(ring.start() + offset % length(), new UnsafeBuffer(to), 0, beforeWrap);
            ring.buffer().get(ring.start(), new UnsafeBuffer(to), beforeWrap, to.length - beforeWrap);
        }

        @Override
        public void write(long offset, byte[] from) {
            int beforeWrap = beforeWrap(offset, from.length);
            ring.buffer().put(ring.start() + offset % length(), new UnsafeBuffer(from), 0, beforeWrap);
            ring.buffer().put(ring.start(), new UnsafeBuffer(from), beforeWrap, from.length - beforeWrap);
        }

        private int beforeWrap(long offset, int count) {
            return (int) Math.min(count, length() - offset % length());
        }
    }

    /** RAM, as the device addresses it. */
    record OfMemory(Memory memory, long address, long length) implements Site {
        @Override
        public void read(long offset, byte[] to) {
            if (!memory.read(address + offset, new UnsafeBuffer(to), 0, to.length)) {
                throw new StepFailure("the host has no RAM at 0x" + Long.toHexString(address + offset));
            }
        }

        @Override
        public void write(long offset, byte[] from) {
            if (!memory.write(address + offset, new UnsafeBuffer(from), 0, from.length)) {
                throw new StepFailure("the host's RAM has reached its limit of " + (Scope.MAX_MEMORY >> 30) + " GiB");
            }
        }
    }
}
