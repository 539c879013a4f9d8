package org.hcaemu.cli.serve.vfio;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.serve.port.SocketFile;
import org.hcaemu.exec.os.Libc;
import org.jspecify.annotations.Nullable;

/** A socket with a function behind it, for one client at a time. Each client finds the function as after power-on. */
public final class VfioSlot {
    private static final int BACKLOG = 4;
    private static final int MAX_COMPLAINTS = 20;

    /** What sits in a slot. */
    public interface Card {
        PciFunction function();

        void clientArrived();

        /** Called before the function is reset. */
        void clientLeft();
    }

    /** Makes the card for a slot's memory and interrupts. */
    @FunctionalInterface
    public interface CardMaker {
        Card make(Memory memory, Interrupts interrupts);
    }

    private final Path path;
    private final Consumer<String> log;
    private final Set<String> complaints = new HashSet<>();
    private final GuestMemory memory = new GuestMemory(this::complain);
    private final EventVectors vectors = new EventVectors();
    private final Card card;
    private final int listener;
    private @Nullable VfioConnection client;

    VfioSlot(Path path, CardMaker maker, Consumer<String> log) {
        this.path = path;
        this.log = log;
        card = maker.make(memory, vectors);
        listener = listen(path);
    }

    private static int listen(Path path) {
        SocketFile.clear(path);
        int socket = Libc.socket(Libc.AF_UNIX, Libc.SOCK_STREAM | Libc.O_NONBLOCK | Libc.O_CLOEXEC, 0);
        byte[] address = Libc.unixAddress(path);
        if (socket < 0 || Libc.bind(socket, address, address.length) < 0 || Libc.listen(socket, BACKLOG) < 0) {
            String reason = Libc.strerror(Libc.errno());
            Libc.close(socket);
            throw new BadInput("cannot listen on " + path + ": " + reason);
        }
        return socket;
    }

    /** Takes two slots of a poller. The listener's comes first, so a client that reconnects is seen to have left. */
    void watch(Poller poller, int slot) {
        poller.watch(slot, listener, Poller.POLLIN);
        if (client == null) {
            poller.watch(slot + 1, -1, Poller.POLLIN);
        } else {
            client.watch(poller, slot + 1);
        }
    }

    void serve(Poller poller, int slot) {
        short events = poller.events(slot + 1);
        if (client != null && events != 0 && !client.serve()) {
            hangUp();
        }
        if (poller.events(slot) != 0 && (events & Poller.POLLHUP) == 0) {
            accept();
        }
    }

    private void accept() {
        int socket = Libc.accept4(listener, 0, 0, Libc.O_NONBLOCK | Libc.O_CLOEXEC);
        if (socket >= 0 && client != null) {
            Libc.close(socket);
            complain("turned a second client away");
        } else if (socket >= 0) {
            complaints.clear();
            client = new VfioConnection(socket, new VfioSession(card.function(), memory, vectors), this::complain);
            card.clientArrived();
        }
    }

    void hangUp() {
        if (client != null) {
            client.close();
            client = null;
            try {
                card.clientLeft();
                card.function().reset();
            } finally {
                memory.unmapAll();
                vectors.clear();
            }
        }
    }

    private void complain(String complaint) {
        if (complaints.size() < MAX_COMPLAINTS && complaints.add(complaint)) {
            log.accept(path + ": " + complaint);
        }
    }

    void close() {
        Libc.close(listener);
        SocketFile.remove(path);
        hangUp();
    }
}
