package org.hcaemu.exec.process;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.FileId;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.Reactor;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.CommandException;
import org.jspecify.annotations.Nullable;

/**
 * The socket on which the preloaded library sends a process's calls; {@code preload.c} declares the messages. A process
 * has one connection, and makes one call at a time.
 */
public final class SystemCalls {
    /** What the calls lead to. */
    public interface Kernel {
        /** Opens a file of {@code /dev/infiniband}, and gives the call its descriptor. */
        void open(Call call, String name);

        /** Lets the adapters see what the process has done so far, since a call takes effect after that. */
        void enter(Client client);

        void leave();

        /** A process has closed a file, which others may still hold, or has ended. */
        void closed();

        void refused(CallRefused refusal);

        void denied(Client client);

        /** The server has no descriptor left for a process or its files. */
        void exhausted();
    }

    private enum Operation {
        OPEN,
        STAT,
        IOCTL,
        WRITE,
        CLOSED,
        UNMAP,
        EXIT
    }

    /** One program in one process; see {@link ForeignMemory}. */
    private record Program(int pid, long anchor) {}

    private static final Operation[] OPERATIONS = Operation.values();
    private static final int NAME = 32;
    private static final int REQUEST = 6 * Long.BYTES + NAME;
    private static final int BACKLOG = 1024;
    private static final int SO_PEERCRED = 17;
    private static final int SCM_RIGHTS = 1;
    // One buffer holds the reply, its vector, the control message and the header, at these offsets.
    private static final int VECTOR = 16;
    private static final int CONTROL = 32;
    private static final int HEADER = 56;
    private static final int CONTROL_LENGTH = 20;

    private final Reactor reactor;
    private final OpenFiles files;
    private final Kernel kernel;
    private final UnsafeBuffer message = Libc.allocate(2 * HEADER);

    /** The clients that have closed their connections, as programs close all that they don't know, and live on. */
    private final Map<Program, Client> detached = new HashMap<>();

    /** Makes room to turn a process away when no other descriptor is left. */
    private int spare = openSpare();

    public SystemCalls(Reactor reactor, OpenFiles files, Kernel kernel) {
        this.reactor = reactor;
        this.files = files;
        this.kernel = kernel;
    }

    /** Starts to listen. The folder of the socket decides who may call. */
    public void listen(Path path) {
        int type = Libc.SOCK_SEQPACKET | Libc.O_NONBLOCK | Libc.O_CLOEXEC;
        int socket = Libc.checked(Libc.socket(Libc.AF_UNIX, type, 0), "make a socket");
        byte[] address = Libc.unixAddress(path);
        Libc.checked(Libc.bind(socket, address, address.length), "make " + path);
        Libc.checked(Libc.listen(socket, BACKLOG), "listen on " + path);
        reactor.watch(socket, Reactor.READABLE, ready -> accept(socket));
    }

    private void accept(int listener) {
        int socket = Libc.accept4(listener, 0, 0, Libc.O_NONBLOCK | Libc.O_CLOEXEC);
        if (socket < 0) {
            if (Libc.errno() == Errno.EMFILE) {
                Libc.close(spare);
                Libc.close(Libc.accept4(listener, 0, 0, Libc.O_CLOEXEC));
                spare = openSpare();
                kernel.exhausted();
            }
            return;
        }
        int[] credentials = new int[3];
        Libc.getsockopt(socket, Libc.SOL_SOCKET, SO_PEERCRED, credentials, new int[] {3 * Integer.BYTES});
        reactor.watch(socket, Reactor.READABLE, new Caller(socket, credentials[0]));
    }

    private static int openSpare() {
        return Libc.eventfd(0, Libc.O_CLOEXEC);
    }

    private static String nameOf(int pid) {
        try {
            String name = new String(Files.readAllBytes(Path.of("/proc/" + pid + "/comm")), StandardCharsets.UTF_8);
            return name.strip().replaceAll("\\p{Cntrl}", "?");
        } catch (IOException gone) {
            return "?";
        }
    }

    /** The connection of one process. */
    private final class Caller implements IntConsumer {
        private final int socket;
        private final int pid;
        private long anchor;
        private @Nullable Client client;

        Caller(int socket, int pid) {
            this.socket = socket;
            this.pid = pid;
        }

        @Override
        public void accept(int ready) {
            byte[] request = new byte[REQUEST];
            long length = Libc.read(socket, request, REQUEST);
            if (length == REQUEST) {
                serve(new StructReader(request));
            } else if (length >= 0 || Libc.errno() != Errno.EAGAIN) {
                hangUp();
            }
        }

        private void serve(StructReader request) {
            anchor = request.u64();
            if (client == null) {
                Client known = detached.remove(new Program(pid, anchor));
                client = known != null ? known : new Client(pid, nameOf(pid), new ForeignMemory(pid, anchor));
            }
            Call call = new Call(client);
            kernel.enter(client);
            long result = attempt(call, request);
            kernel.leave();
            reply(socket, result, call);
        }

        private void hangUp() {
            reactor.close(socket);
            detached.values().removeIf(other -> !other.livesOn());
            if (client != null && client.livesOn()) {
                detached.put(new Program(pid, anchor), client);
            }
            kernel.closed();
            files.sweep();
        }
    }

    private long attempt(Call call, StructReader request) {
        try {
            return perform(call, request);
        } catch (Errno failure) {
            if (failure.number() == Errno.EMFILE) {
                kernel.exhausted();
            }
            String cause = String.valueOf(failure.getMessage());
            if (!cause.isEmpty() && !call.client().isDead()) {
                kernel.refused(
                        new CallRefused(call.client().toString(), call.name(), Libc.strerror(failure.number()), cause));
            }
            return -failure.number();
        } catch (CommandException injected) {
            kernel.refused(new CallRefused(
                    call.client().toString(),
                    call.name(),
                    Libc.strerror(Errno.EIO),
                    String.valueOf(injected.getMessage())));
            return -Errno.EIO;
        } catch (Client.AccessDenied denied) {
            kernel.denied(call.client());
            return -Errno.EPERM;
        }
    }

    private long perform(Call call, StructReader request) {
        Operation operation = OPERATIONS[Errno.within("the operation", request.u64(), 0, OPERATIONS.length - 1L)];
        DeviceFile known = files.find(new FileId(request.u64(), request.u64()));
        DeviceFile file = known == null ? new DeviceFile() {} : known;
        long address = request.u64();
        long length = request.u64();
        switch (operation) {
            case OPEN -> {
                call.name("open");
                kernel.open(call, new String(request.bytes(NAME), StandardCharsets.UTF_8).replace("\0", ""));
            }
            case STAT -> {
                return file.deviceNumber();
            }
            case IOCTL -> file.ioctl(call, address);
            case WRITE -> {
                file.write(call, address, length);
                return length;
            }
            case CLOSED -> {
                file.mayBeReleased();
                kernel.closed();
            }
            case UNMAP -> call.client().unmapping(address, length);
            case EXIT -> {}
        }
        return 0;
    }

    /** If the process has died meanwhile, its socket tells so next. */
    private void reply(int socket, long result, Call call) {
        boolean gives = call.descriptor() != Call.NO_DESCRIPTOR && result >= 0;
        long base = message.addressOffset();
        StructWriter all = new StructWriter().u64(result).u64(call.place());
        all.u64(base).u64(VECTOR);
        all.u64(CONTROL_LENGTH)
                .u32(Libc.SOL_SOCKET)
                .u32(SCM_RIGHTS)
                .u32(call.descriptor())
                .padTo(HEADER);
        all.u64(0).u64(0).u64(base + VECTOR).u64(1).u64(base + CONTROL).u64(gives ? HEADER - CONTROL : 0);
        message.putBytes(0, all.toArray());
        Libc.sendmsg(socket, base + HEADER, Libc.MSG_NOSIGNAL);
        if (call.descriptor() != Call.NO_DESCRIPTOR) {
            Libc.close(call.descriptor());
        }
    }
}
