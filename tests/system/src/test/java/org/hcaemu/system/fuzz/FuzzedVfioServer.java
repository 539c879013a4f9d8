package org.hcaemu.system.fuzz;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.cli.serve.vfio.VfioServer;
import org.hcaemu.cli.serve.vfio.VfioSlot;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.trace.Trace;

/** A vfio-user server on a socket of its own, to which each input is one client's whole conversation. */
final class FuzzedVfioServer {
    static final FuzzedVfioServer INSTANCE = new FuzzedVfioServer();

    private static final int HEADER = 16;

    private record Card(PciFunction function) implements VfioSlot.Card {
        @Override
        public void clientArrived() {}

        @Override
        public void clientLeft() {}
    }

    private final Path socket;
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();

    private FuzzedVfioServer() {
        try {
            Path folder = Files.createTempDirectory("hcaemu-fuzz");
            socket = folder.resolve("socket");
            folder.toFile().deleteOnExit();
            socket.toFile().deleteOnExit();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        VirtualClock clock = new VirtualClock();
        VfioServer server = new VfioServer(1, clock, line -> {
            if (line.contains("Exception") || line.contains("internal")) {
                faults.add(line);
            }
        });
        server.listen(socket, (memory, interrupts) -> {
            Adapter adapter = new Adapter(AdapterConfig.defaults(), memory, interrupts, clock, new Trace(clock));
            server.add(adapter);
            return new Card(adapter);
        });
        Thread thread = new Thread(() -> {
            try (server) {
                server.run();
            } catch (RuntimeException e) {
                faults.add(e.toString());
                throw e;
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    /** A request whose body is these dwords. */
    static byte[] message(int command, int... body) {
        return Flyweights.join(
                FuzzTarget.dwords(command << Short.SIZE, HEADER + body.length * Integer.BYTES, 0, 0),
                FuzzTarget.dwords(body));
    }

    /** Then a second client must be served, which also shows that the server is done with the first. */
    void converse(byte[] input) throws IOException {
        exchange(input);
        FuzzTarget.require(exchange(message(1, 0)) > HEADER, "the next client is not answered");
        FuzzTarget.require(faults.isEmpty(), faults);
    }

    /** Returns the bytes of the replies, or -1 if the server has hung up with input unread. */
    private long exchange(byte[] input) throws IOException {
        try (SocketChannel client = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            client.write(ByteBuffer.wrap(input));
            client.shutdownOutput();
            return Channels.newInputStream(client).transferTo(OutputStream.nullOutputStream());
        } catch (SocketException reset) {
            return -1;
        }
    }
}
