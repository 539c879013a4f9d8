package org.hcaemu.cli.serve.qtest;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.serve.port.Accesses;
import org.hcaemu.testbed.Machine;

/** The address space and the I/O ports of a computer with one adapter, whose CPU is at the other end of the port. */
final class QtestHost {
    private static final int COMMAND = 0x04;
    private static final int MEMORY_SPACE = 2;
    private static final int BAR0 = 0x10;
    private static final int BAR_FLAGS = 0xf;

    final Machine machine;
    final PciBus pci;
    private final QtestRam ram;

    /** Assigns and enables the BAR, as a platform's firmware does. */
    QtestHost(Machine machine, QtestRam ram) {
        this.machine = machine;
        this.ram = ram;
        pci = new PciBus(machine.adapter());
        machine.adapter().writeConfig(BAR0, Integer.BYTES, (int) QtestRam.END);
        machine.adapter().writeConfig(BAR0 + Integer.BYTES, Integer.BYTES, (int) (QtestRam.END >>> Integer.SIZE));
        machine.enable();
    }

    UnsafeBuffer read(long address, int length) throws BadRequest {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[length]);
        if (PciBus.maps(address, length)) {
            pci.read(address, bytes);
        } else if (isRam(address, length)) {
            ram.read(address, bytes, 0, length);
        } else {
            long offset = barOffset(address, length);
            for (int done = 0; done < length; ) {
                int size = Accesses.widest(offset + done, length - done, Long.BYTES);
                Accesses.store(bytes, done, size, machine.bar().read(offset + done, size));
                done += size;
            }
        }
        return bytes;
    }

    void write(long address, DirectBuffer bytes) throws BadRequest {
        if (PciBus.maps(address, bytes.capacity())) {
            pci.write(address, bytes);
        } else if (!isRam(address, bytes.capacity())) {
            machine.bar().write(barOffset(address, bytes.capacity()), bytes, 0, bytes.capacity());
        } else if (!ram.write(address, bytes, 0, bytes.capacity())) {
            throw new BadRequest("RAM is full: at most " + (ram.limit() >> 20) + " MiB can be written");
        }
    }

    void fill(long address, int length, byte value) throws BadRequest {
        if (value == 0 && isRam(address, length)) {
            ram.zero(address, length);
        } else {
            UnsafeBuffer bytes = new UnsafeBuffer(new byte[length]);
            bytes.setMemory(0, length, value);
            write(address, bytes);
        }
    }

    /** A BAR that the driver has moved into RAM hides that RAM while it decodes. */
    private boolean isRam(long address, int length) {
        long bar = barAddress();
        boolean hidden = bar < address + length
                && address < bar + machine.adapter().barSize()
                && (machine.adapter().readConfig(COMMAND, Short.BYTES) & MEMORY_SPACE) != 0;
        return QtestRam.contains(address, length) && !hidden;
    }

    private long barAddress() {
        long high = machine.adapter().readConfig(BAR0 + Integer.BYTES, Integer.BYTES);
        return high << Integer.SIZE
                | Integer.toUnsignedLong(machine.adapter().readConfig(BAR0, Integer.BYTES) & ~BAR_FLAGS);
    }

    private long barOffset(long address, int length) throws BadRequest {
        long offset = address - barAddress();
        if (offset < 0 || offset > machine.adapter().barSize() - length) {
            throw new BadRequest("%d bytes at 0x%x are neither within RAM nor within BAR 0, which is at 0x%x"
                    .formatted(length, address, barAddress()));
        }
        return offset;
    }
}
