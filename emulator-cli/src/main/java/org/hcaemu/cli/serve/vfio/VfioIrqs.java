package org.hcaemu.cli.serve.vfio;

import java.util.function.IntPredicate;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.IntArrayList;

/** The two requests about interrupts. Only MSI-X is ever raised; the pin and the error signal stay silent. */
final class VfioIrqs {
    static final int KINDS = 5;

    private static final int INTX = 0;
    private static final int MSIX = 2;
    private static final int ERROR = 3;

    // struct vfio_irq_info and struct vfio_irq_set
    private static final int FLAGS = 4;
    private static final int INDEX = 8;
    private static final int INFO_COUNT = 12;
    private static final int INFO_LENGTH = 16;
    private static final int START = 12;
    private static final int COUNT = 16;
    private static final int DATA = 20;

    private static final int INFO_EVENTFD_AND_MASKABLE = 3;
    private static final int DATA_NONE = 1;
    private static final int DATA_BOOL = 2;
    private static final int DATA_EVENTFD = 4;
    private static final int ACTION_MASK = 8;
    private static final int ACTION_UNMASK = 16;
    private static final int ACTION_TRIGGER = 32;

    private final EventVectors vectors;
    private final PlatformMsix table;

    VfioIrqs(EventVectors vectors, PlatformMsix table) {
        this.vectors = vectors;
        this.table = table;
    }

    int info(DirectBuffer request, MutableDirectBuffer reply) throws Refusal {
        Refusal.unless(request.capacity() >= INFO_LENGTH, "it is too short");
        int index = request.getInt(INDEX);
        reply.putInt(0, INFO_LENGTH);
        reply.putInt(FLAGS, INFO_EVENTFD_AND_MASKABLE);
        reply.putInt(INDEX, index);
        reply.putInt(INFO_COUNT, count(index));
        return INFO_LENGTH;
    }

    private int count(int index) throws Refusal {
        Refusal.unless(index >= 0 && index < KINDS, "there is no such kind of interrupt");
        return switch (index) {
            case INTX, ERROR -> 1;
            case MSIX -> table.vectors();
            default -> 0;
        };
    }

    int set(DirectBuffer request, IntArrayList descriptors) throws Refusal {
        Refusal.unless(request.capacity() >= DATA, "it is too short");
        int flags = request.getInt(FLAGS);
        int data = flags & (DATA_NONE | DATA_BOOL | DATA_EVENTFD);
        int action = flags & (ACTION_MASK | ACTION_UNMASK | ACTION_TRIGGER);
        int index = request.getInt(INDEX);
        int start = request.getInt(START);
        int count = request.getInt(COUNT);
        Refusal.unless(
                Integer.bitCount(data) == 1 && Integer.bitCount(action) == 1,
                "it needs one kind of data and one action");
        Refusal.unless(start >= 0 && count >= 0 && count <= count(index) - start, "there are no such vectors");
        if (index != MSIX) {
            return 0;
        }
        if (data == DATA_EVENTFD) {
            Refusal.unless(action == ACTION_TRIGGER, "an eventfd can only be a trigger");
            assign(start, count, descriptors);
        } else if (count == 0 && flags == (DATA_NONE | ACTION_TRIGGER)) {
            vectors.clear();
        } else {
            Refusal.unless(data == DATA_NONE || request.capacity() >= DATA + count, "it is too short");
            act(action, start, count, i -> data == DATA_NONE || request.getByte(DATA + i) != 0);
        }
        return 0;
    }

    private void assign(int start, int count, IntArrayList descriptors) throws Refusal {
        Refusal.unless(descriptors.isEmpty() || descriptors.size() == count, "it needs one descriptor for each vector");
        for (int i = 0; i < count; i++) {
            if (descriptors.isEmpty()) {
                vectors.release(start + i);
            } else {
                vectors.assign(start + i, descriptors.getInt(i));
            }
        }
        descriptors.clear();
        table.unmask(vectors);
    }

    private void act(int action, int start, int count, IntPredicate chosen) {
        for (int i = 0; i < count; i++) {
            if (chosen.test(i) && action == ACTION_TRIGGER) {
                vectors.raise(start + i);
            } else if (chosen.test(i)) {
                vectors.mask(start + i, action == ACTION_MASK);
            }
        }
    }
}
