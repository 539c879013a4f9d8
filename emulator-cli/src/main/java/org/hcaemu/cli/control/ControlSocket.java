package org.hcaemu.cli.control;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import jdk.net.ExtendedSocketOptions;
import org.agrona.CloseHelper;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.serve.port.SocketFile;

/** Listens on a Unix socket that only its owner may use, and answers each client on a thread of its own. */
final class ControlSocket implements AutoCloseable {
    private final Path path;
    private final ServerSocketChannel listener;
    private final UserPrincipal owner;
    private final Function<String, Reply> answer;
    private final Set<SocketChannel> clients = ConcurrentHashMap.newKeySet();

    ControlSocket(Path path, Function<String, Reply> answer) {
        this.path = path;
        this.answer = answer;
        SocketFile.clear(path);
        try {
            listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path));
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
            owner = Files.getOwner(path);
        } catch (IOException e) {
            throw BadInput.of("cannot listen on " + path, e);
        }
        start(this::accept);
    }

    private static void start(Runnable work) {
        Thread thread = new Thread(work, "control");
        thread.setDaemon(true);
        thread.start();
    }

    private void accept() {
        try {
            while (listener.isOpen()) {
                SocketChannel client = listener.accept();
                clients.add(client);
                start(() -> serve(client));
            }
        } catch (IOException closed) {
            CloseHelper.quietClose(listener);
        }
    }

    private void serve(SocketChannel client) {
        try (client) {
            // Somebody else could have connected before the file's mode was set.
            if (!client.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(owner)) {
                return;
            }
            InputStream in = new BufferedInputStream(Channels.newInputStream(client));
            byte[] request;
            while ((request = Framing.read(in, Framing.MAX_REQUEST + 1)) != null) {
                String[] parts = new String(request, StandardCharsets.UTF_8).split(" ", 2);
                Reply reply = request.length > Framing.MAX_REQUEST
                        ? new Reply(ExitStatus.BAD_INPUT, "a step has at most 64 KiB\n")
                        : answer.apply(parts.length > 1 ? parts[1] : "");
                Framing.write(client, parts[0] + " " + reply.status() + " " + reply.text());
            }
        } catch (IOException gone) {
            // The client has left, and its step stands.
        } finally {
            clients.remove(client);
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(listener);
        CloseHelper.quietCloseAll(clients);
        SocketFile.remove(path);
    }
}
