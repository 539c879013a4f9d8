package org.hcaemu.device.transport;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.Capabilities;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Stores the responses to READs and atomics where their WQEs say. One serves all QPs of a function. */
final class ResponseScatter {
    private final Capabilities capabilities;
    /** The WQE that a response is being scattered to. */
    private final Request request;

    private final UnsafeBuffer atomicResult = new UnsafeBuffer(new byte[Long.BYTES]);

    /** Whose WQE the request holds. The packets of one response that come in a row share that copy. */
    private SendWindow.@Nullable Entry loaded;

    ResponseScatter(KeyedMemory memory, Capabilities capabilities) {
        this.capabilities = capabilities;
        request = new Request(new SendWqe(memory));
        request.wqe.transfer.pageable();
    }

    /** The bytes that a response has for memory, of which the first so many count. */
    DirectBuffer dataOf(Packet response, int bytes) {
        if (!Opcodes.hasAtomicAckEth(response.opcode)) {
            return response.payload;
        }
        if (bytes == Integer.BYTES) {
            atomicResult.putInt(0, (int) response.original, ByteOrder.BIG_ENDIAN);
        } else {
            boolean hostOrder = capabilities.atomicResultsInHostOrder();
            atomicResult.putLong(0, response.original, hostOrder ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        }
        return atomicResult;
    }

    /** Stores what it can of the followers of the packet that was last stored. */
    void absorb(Packet train) {
        request.wqe.transfer.absorb(train);
    }

    /** Stores bytes at an offset of a WQE's message. Returns the error, if any, or {@link WqeError#PAGE_FAULT}. */
    @Nullable
    WqeError store(Qp qp, SendRing ring, SendWindow.Entry entry, long offset, DirectBuffer data, int bytes) {
        if (offset == 0 || !entry.equals(loaded)) {
            loaded = request.reload(qp, ring, entry) ? entry : null;
            if (loaded == null) {
                return WqeError.MALFORMED;
            }
        }
        DmaTransfer transfer = request.wqe.transfer.begin(qp.keyUser(), Right.LOCAL_WRITE, offset);
        boolean stored = (offset > 0 || transfer.check() == DmaTransfer.End.DONE)
                && transfer.write(data, 0, bytes) == DmaTransfer.End.DONE;
        if (stored) {
            return null;
        }
        return transfer.isAbsent() ? WqeError.PAGE_FAULT : WqeError.ofScatter(transfer.obstacle());
    }
}
