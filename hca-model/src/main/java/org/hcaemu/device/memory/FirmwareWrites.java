package org.hcaemu.device.memory;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.trace.QueueKind;

/** What the firmware itself writes to host memory through a driver's key. */
public final class FirmwareWrites {
    private static final KeyUser FIRMWARE = new KeyUser(QueueKind.EQ, 0, KeyUser.ANY_PD, false);

    private final Mkeys keys;
    private final DmaTransfer transfer;

    public FirmwareWrites(Mkeys keys, KeyedMemory memory) {
        this.keys = keys;
        transfer = memory.newTransfer();
    }

    /** The address of a key's first byte, or 0 if there is no such key. */
    public long startOf(int key) {
        Mkey mkey = keys.find(key);
        return mkey == null ? 0 : mkey.context.startAddr();
    }

    /** Fails the command unless the key lets these bytes be written. */
    public void require(int key, long address, int length) {
        if (transfer.begin(FIRMWARE, Right.LOCAL_WRITE, key, address, length).check() != DmaTransfer.End.DONE) {
            throw CommandFailure.badParameter("key 0x%x does not allow writing %d bytes at 0x%x", key, length, address);
        }
    }

    /** Writes, or fails the command. */
    public void write(int key, long address, byte[] bytes) {
        require(key, address, bytes.length);
        if (transfer.write(new UnsafeBuffer(bytes), 0, bytes.length) != DmaTransfer.End.DONE) {
            throw CommandFailure.badParameter("key 0x%x leads to no memory at 0x%x", key, address);
        }
    }
}
