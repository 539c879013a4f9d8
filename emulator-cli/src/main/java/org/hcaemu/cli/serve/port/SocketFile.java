package org.hcaemu.cli.serve.port;

import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.hcaemu.cli.io.BadInput;

/** The file of a Unix socket that a server is about to listen on. */
public final class SocketFile {
    /** The JDK takes one byte less than Linux does. */
    private static final int MAX_PATH = 106;

    private static final int TYPE_MASK = 0xf000;
    private static final int SOCKET = 0xc000;

    private SocketFile() {}

    /** Makes way for a new socket. It removes one that a dead server left, and refuses to touch anything else. */
    public static void clear(Path path) {
        if (path.toString().getBytes(StandardCharsets.UTF_8).length > MAX_PATH) {
            throw new BadInput("cannot listen on " + path + ": a socket's path has at most " + MAX_PATH + " bytes");
        }
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        try {
            if (((int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & TYPE_MASK) != SOCKET) {
                throw new BadInput("cannot listen on " + path + ": it exists, and is not a socket");
            }
            if (isServed(path)) {
                throw new BadInput("cannot listen on " + path + ": another server does");
            }
            Files.delete(path);
        } catch (IOException e) {
            throw BadInput.of("cannot listen on " + path, e);
        }
    }

    private static boolean isServed(Path path) throws IOException {
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            probe.configureBlocking(false);
            probe.connect(UnixDomainSocketAddress.of(path));
            return true;
        } catch (ConnectException refused) {
            return false;
        }
    }

    public static void remove(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            throw BadInput.of("cannot remove " + path, e);
        }
    }
}
