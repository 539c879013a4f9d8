package org.hcaemu.exec.process;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.EventPipe;
import org.hcaemu.exec.os.FileId;
import org.hcaemu.exec.os.Reactor;
import org.jspecify.annotations.Nullable;

/** The files that processes hold. */
public final class OpenFiles {
    private final Map<FileId, DeviceFile> files = new HashMap<>();
    private final Reactor reactor;

    public OpenFiles(Reactor reactor) {
        this.reactor = reactor;
    }

    public void add(FileId id, DeviceFile file) {
        files.put(id, file);
    }

    public void remove(FileId id) {
        files.remove(id);
    }

    /** Makes the pipe of a file, which stays in the table for as long as a process holds the reading end. */
    public EventPipe pipeOf(DeviceFile file, int recordSize, Runnable onReleased) {
        FileId[] id = new FileId[1];
        EventPipe pipe = new EventPipe(reactor, recordSize, () -> {
            files.remove(id[0]);
            onReleased.run();
        });
        id[0] = pipe.id();
        add(pipe.id(), file);
        return pipe;
    }

    public @Nullable DeviceFile find(FileId id) {
        return files.get(id);
    }

    /** The file that an argument of a call names. */
    public <T extends DeviceFile> T get(Client client, long descriptor, Class<T> kind) {
        DeviceFile file = files.get(client.file((int) descriptor));
        if (!kind.isInstance(file)) {
            throw new Errno(Errno.EBADF, "descriptor " + descriptor + " is not of the kind that the call needs");
        }
        return kind.cast(file);
    }

    /** Lets each file see whether anybody still holds it. */
    public void sweep() {
        List.copyOf(files.values()).forEach(DeviceFile::mayBeReleased);
    }
}
