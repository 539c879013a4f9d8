package org.hcaemu.cli.serve.vfio;

import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.IntArrayList;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;

/** A client's socket, cut into messages. It never blocks: while a reply is stuck, it takes no more requests. */
final class VfioConnection implements AutoCloseable {
    /** The most data in one region access. */
    static final int MAX_TRANSFER = 64 * 1024;

    static final int MAX_DESCRIPTORS = 16;

    /** Answers a request by filling in the reply's body, and returns the body's length. */
    interface Handler {
        /** Descriptors that are still in the list afterwards are closed. */
        int handle(int command, DirectBuffer request, IntArrayList descriptors, MutableDirectBuffer reply)
                throws Refusal;
    }

    // The header of every message.
    private static final int ID = 0;
    private static final int COMMAND = 2;
    private static final int SIZE = 4;
    private static final int FLAGS = 8;
    private static final int ERRNO = 12;
    private static final int HEADER = 16;

    private static final int TYPE_MASK = 0xf;
    private static final int REPLY = 1;
    private static final int NO_REPLY = 0x10;
    private static final int ERROR = 0x20;
    private static final int MAX_MESSAGE = 2 * HEADER + MAX_TRANSFER;

    // A struct msghdr, then its one struct iovec, then room for a struct cmsghdr with its descriptors.
    private static final int MSG_IOV = 16;
    private static final int MSG_IOVLEN = 24;
    private static final int MSG_CONTROL = 32;
    private static final int MSG_CONTROLLEN = 40;
    private static final int IOV_BASE = 56;
    private static final int IOV_LEN = 64;
    private static final int CMSG_LEN = 72;
    private static final int CMSG_DATA = 88;
    private static final int MSG_END = CMSG_DATA + MAX_DESCRIPTORS * Integer.BYTES;

    private final int socket;
    private final Handler handler;
    private final Consumer<String> complaints;
    private final UnsafeBuffer msghdr = Libc.allocate(MSG_END);
    private final UnsafeBuffer input = Libc.allocate(MAX_MESSAGE);
    private final UnsafeBuffer output = Libc.allocate(MAX_MESSAGE);
    private final UnsafeBuffer request = new UnsafeBuffer();
    private final UnsafeBuffer reply = new UnsafeBuffer(output, HEADER, MAX_MESSAGE - HEADER);
    private final IntArrayList descriptors = new IntArrayList();
    private final IntArrayList noDescriptors = new IntArrayList();

    private int taken;
    private int received;
    private int sent;
    private int toSend;

    // Linux ends a read with the data that descriptors came with, so they belong to the message that reaches here.
    private int descriptorsEnd;

    VfioConnection(int socket, Handler handler, Consumer<String> complaints) {
        this.socket = socket;
        this.handler = handler;
        this.complaints = complaints;
        msghdr.putLong(MSG_IOV, msghdr.addressOffset() + IOV_BASE);
        msghdr.putLong(MSG_IOVLEN, 1);
        msghdr.putLong(MSG_CONTROL, msghdr.addressOffset() + CMSG_LEN);
    }

    void watch(Poller poller, int slot) {
        poller.watch(slot, socket, sent < toSend ? Poller.POLLOUT : Poller.POLLIN);
    }

    /** Does what the socket is ready for. Returns false if the connection is over. */
    boolean serve() {
        boolean open = sent < toSend ? send() : receive();
        while (open && sent == toSend && received - taken >= HEADER) {
            int size = input.getInt(taken + SIZE);
            if (size < HEADER || size > MAX_MESSAGE) {
                complaints.accept("hanging up on a message of " + Integer.toUnsignedString(size)
                        + " bytes; the limits are " + HEADER + " and " + MAX_MESSAGE);
                return false;
            }
            if (received - taken < size) {
                break;
            }
            answer(size);
            taken += size;
            open = send();
        }
        return open;
    }

    private boolean receive() {
        input.putBytes(0, input, taken, received - taken);
        received -= taken;
        descriptorsEnd = descriptors.isEmpty() ? 0 : descriptorsEnd - taken;
        taken = 0;
        // While descriptors wait for the rest of their message, the next message's must not join them.
        int end = descriptors.isEmpty() ? MAX_MESSAGE : received < HEADER ? HEADER : input.getInt(SIZE);
        msghdr.putLong(IOV_BASE, input.addressOffset() + received);
        msghdr.putLong(IOV_LEN, end - received);
        msghdr.putLong(MSG_CONTROLLEN, MSG_END - CMSG_LEN);
        long count = Libc.recvmsg(socket, msghdr.addressOffset(), Libc.MSG_CMSG_CLOEXEC);
        if (count <= 0) {
            return count < 0 && Libc.wouldBlock();
        }
        received += (int) count;
        if (msghdr.getLong(MSG_CONTROLLEN) > 0) {
            for (int at = CMSG_DATA; at < CMSG_LEN + msghdr.getLong(CMSG_LEN); at += Integer.BYTES) {
                descriptors.addInt(msghdr.getInt(at));
            }
            descriptorsEnd = received;
        }
        if (descriptors.size() > MAX_DESCRIPTORS) {
            complaints.accept("hanging up on a message with more than " + MAX_DESCRIPTORS + " descriptors");
            return false;
        }
        return true;
    }

    private void answer(int size) {
        int command = Short.toUnsignedInt(input.getShort(taken + COMMAND));
        int flags = input.getInt(taken + FLAGS);
        IntArrayList attached = taken + size >= descriptorsEnd ? descriptors : noDescriptors;
        request.wrap(input, taken + HEADER, size - HEADER);
        int length = 0;
        int errno = 0;
        try {
            Refusal.unless((flags & TYPE_MASK) == 0, "it is not a request");
            length = handler.handle(command, request, attached, reply);
        } catch (Refusal refusal) {
            errno = refusal.errno;
            complaints.accept("refused vfio-user command " + command + ": " + refusal.getMessage());
        }
        closeAll(attached);
        output.putShort(ID, input.getShort(taken + ID));
        output.putShort(COMMAND, (short) command);
        output.putInt(SIZE, HEADER + length);
        output.putInt(FLAGS, errno == 0 ? REPLY : REPLY | ERROR);
        output.putInt(ERRNO, errno);
        sent = 0;
        toSend = (flags & NO_REPLY) == 0 ? HEADER + length : 0;
    }

    private boolean send() {
        if (sent == toSend) {
            return true;
        }
        long count = Libc.send(socket, output.addressOffset() + sent, toSend - sent, Libc.MSG_NOSIGNAL);
        if (count < 0) {
            return Libc.wouldBlock();
        }
        sent += (int) count;
        return true;
    }

    private static void closeAll(IntArrayList list) {
        for (int i = 0; i < list.size(); i++) {
            Libc.close(list.getInt(i));
        }
        list.clear();
    }

    @Override
    public void close() {
        closeAll(descriptors);
        Libc.close(socket);
    }
}
