package org.hcaemu.device.transport;

import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.TagList;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.RendezvousHeader;
import org.hcaemu.prm.wqe.TagHeader;
import org.hcaemu.prm.wqe.TagMessage;
import org.hcaemu.prm.wqe.WqeOpcode;

/** A WQE that the device writes for itself, to finish a rendezvous. It is in no ring, and has no CQE of its own. */
final class Offload {
    /** Hears how one has ended. */
    interface Listener {
        void onEnd(boolean succeeded);
    }

    final DirectBuffer wqe;
    final Listener listener;

    private Offload(DirectBuffer wqe, Listener listener) {
        this.wqe = wqe;
        this.listener = listener;
    }

    /** Reads the peer's data into a tag's buffer. */
    static Offload read(RendezvousHeader data, TagList.Entry tag, Listener listener) {
        int at = ControlSegment.SIZE + RemoteAddressSegment.SIZE;
        UnsafeBuffer wqe = begin(WqeOpcode.RDMA_READ, FenceMode.NONE, at + (data.length() == 0 ? 0 : DataSegment.SIZE));
        new RemoteAddressSegment()
                .wrap(wqe, ControlSegment.SIZE)
                .raddr(data.va())
                .rkey(data.rkey());
        if (data.length() > 0) {
            new DataSegment()
                    .wrap(wqe, at)
                    .byteCount((int) data.length())
                    .lkey(tag.key())
                    .addr(tag.address());
        }
        return new Offload(wqe, listener);
    }

    /** Sends a request back as its FIN, once the READs before it have their data. */
    static Offload fin(DirectBuffer request) {
        int at = ControlSegment.SIZE + InlineSegment.SIZE;
        UnsafeBuffer wqe = begin(WqeOpcode.SEND, FenceMode.FENCE, BitUtil.align(at + request.capacity(), SendWqe.UNIT));
        new InlineSegment().wrap(wqe, ControlSegment.SIZE).inline(true).byteCount(request.capacity());
        wqe.putBytes(at, request, 0, request.capacity());
        new TagHeader().wrap(wqe, at).kind(TagMessage.FIN);
        return new Offload(wqe, succeeded -> {});
    }

    private static UnsafeBuffer begin(int opcode, int fence, int size) {
        UnsafeBuffer wqe = new UnsafeBuffer(new byte[size]);
        new ControlSegment().wrap(wqe, 0).opcode(opcode).fm(fence).ds(size / SendWqe.UNIT);
        return wqe;
    }
}
