package org.hcaemu.exec.verbs;

import java.util.List;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.EventPipe;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.DeviceFile;
import org.hcaemu.prm.eq.Eqe;
import org.jspecify.annotations.Nullable;

/** A completion channel, or a context's file of asynchronous events. Each event starts with its object's address. */
final class EventFile implements DeviceFile {
    private static final int CREATE_COMP_CHANNEL = 17;
    private static final int COMPLETION = Long.BYTES;
    private static final int ASYNC = 2 * Long.BYTES;

    /**
     * The events of one object. Destroying it tells how many the program has read, and libibverbs then waits until as
     * many have been acknowledged.
     */
    static final class Source {
        private final @Nullable EventFile file;
        private final long element;
        private int sent;

        Source(@Nullable EventFile file, long element) {
            this.file = file;
            this.element = element;
        }

        void complete() {
            if (file != null) {
                file.pipe.add(new StructWriter().u64(element).toArray());
                sent++;
            }
        }

        void raise(Eqe eqe) {
            AsyncEventType type = AsyncEventType.of(eqe);
            if (file != null && type != null) {
                file.addAsync(element, type);
                sent++;
            }
        }

        /** Takes back the events that have not been read, and returns how many have. */
        int close() {
            return file == null || sent == 0
                    ? 0
                    : sent - file.pipe.withdraw(event -> new StructReader(event).u64() == element);
        }
    }

    private final int eventSize;
    private final EventPipe pipe;

    private EventFile(UserContext context, int eventSize) {
        this.eventSize = eventSize;
        pipe = context.device.files.pipeOf(this, eventSize, () -> context.asyncFiles.remove(this));
    }

    static void addTo(Methods methods) {
        methods.command(CREATE_COMP_CHANNEL, "ibv_create_comp_channel", request -> {
            request.answer(new StructWriter());
            request.call.give(
                    new EventFile(request.context, COMPLETION).pipe.reader(), request.value(Request.CORE_OUT));
        });
        methods.method(Methods.ASYNC_EVENT, 0, "opening the file of asynchronous events", request -> {
            request.value(0);
            EventFile file = new EventFile(request.context, ASYNC);
            request.context.asyncFiles.add(file);
            request.giveDescriptor(0, file.pipe.reader());
        });
    }

    /** The asynchronous events of a new object: in the file that an attribute names, or in the context's first. */
    static Source asyncSource(Request request, int fileAttribute, long element) {
        List<EventFile> files = request.context.asyncFiles;
        return new Source(
                request.has(fileAttribute)
                        ? named(request, fileAttribute, ASYNC)
                        : files.isEmpty() ? null : files.get(0),
                element);
    }

    /** The completion events of a new CQ, which has none unless an attribute names a channel. */
    static Source completionSource(Request request, int channelAttribute, long element) {
        return new Source(request.has(channelAttribute) ? named(request, channelAttribute, COMPLETION) : null, element);
    }

    private static EventFile named(Request request, int attribute, int eventSize) {
        EventFile file = request.file(attribute, EventFile.class);
        Errno.require(file.eventSize == eventSize, "the descriptor is for the other kind of event");
        return file;
    }

    void addAsync(long element, AsyncEventType type) {
        pipe.add(new StructWriter().u64(element).u32(type.number).u32(0).toArray());
    }
}
