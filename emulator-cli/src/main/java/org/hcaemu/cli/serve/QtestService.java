package org.hcaemu.cli.serve;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.run.Observation;
import org.hcaemu.cli.serve.port.SocketFile;
import org.hcaemu.cli.serve.qtest.QtestMachine;
import org.hcaemu.cli.serve.qtest.QtestPort;

/** {@code serve --qtest}: one driver, on the standard streams or on a socket. */
final class QtestService {
    private final ServeCommand options;
    private final PrintWriter out;
    private final PrintWriter err;

    QtestService(ServeCommand options, PrintWriter out, PrintWriter err) {
        this.options = options;
        this.out = out;
        this.err = err;
    }

    int serve(String place) {
        // A read of a channel ends when its thread is interrupted. One of System.in does not.
        return OrderlyExit.run(Thread.currentThread()::interrupt, err, () -> {
            boolean standard = place.equals("-");
            QtestMachine machine = new QtestMachine(options.config(0));
            options.startTimeline(machine.trace(), standard ? err : out);
            Observation observation = options.observation.start(machine.trace(), "hcaemu serve --qtest");
            observation.watch(QtestMachine.NAME, machine.memory(), false);
            observation.watch(QtestMachine.PEER, machine.peerMemory(), false);
            machine.onLink(observation::watch);
            if (!(standard && options.json)) {
                observation.printFindings(err);
            }
            observation.guardFiles(err, OrderlyExit.GRACE);
            try {
                if (standard) {
                    new QtestPort(machine, out).serve(reader(Channels.newInputStream(Channels.newChannel(System.in))));
                } else {
                    serveSocket(machine, Path.of(place));
                }
            } catch (IOException e) {
                // Interrupted, or the driver has gone without reading its replies: either way the input has ended.
                Thread.interrupted();
            }
            return observation.finish();
        });
    }

    private static void serveSocket(QtestMachine machine, Path path) throws IOException {
        try (ServerSocketChannel listener = listen(path)) {
            try {
                FirstSpeaker speaker = FirstSpeaker.await(listener);
                try (SocketChannel driver = speaker.channel()) {
                    InputStream requests = new SequenceInputStream(
                            new ByteArrayInputStream(new byte[] {speaker.first()}), Channels.newInputStream(driver));
                    PrintWriter replies =
                            new PrintWriter(Channels.newOutputStream(driver), false, StandardCharsets.UTF_8);
                    new QtestPort(machine, replies).serve(reader(requests));
                }
            } finally {
                SocketFile.remove(path);
            }
        }
    }

    private static ServerSocketChannel listen(Path path) {
        SocketFile.clear(path);
        try {
            return ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path));
        } catch (IOException e) {
            throw BadInput.of("cannot listen on " + path, e);
        }
    }

    private static Reader reader(InputStream requests) {
        return new InputStreamReader(requests, StandardCharsets.UTF_8);
    }
}
