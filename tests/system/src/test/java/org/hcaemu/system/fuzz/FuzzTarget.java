package org.hcaemu.system.fuzz;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.Main;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.net.CaptureReader;
import org.hcaemu.cli.serve.qtest.QtestMachine;
import org.hcaemu.cli.serve.qtest.QtestPort;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.Route;
import picocli.CommandLine;

/** The parsers of what others have written. Each must refuse bad input in its own way, and throw nothing else. */
enum FuzzTarget {
    DUMPS {
        @Override
        void run(byte[] input) {
            InputStream standard = System.in;
            StringWriter err = new StringWriter();
            System.setIn(new ByteArrayInputStream(input));
            try {
                int status = Shared.COMMAND
                        .setOut(new PrintWriter(Writer.nullWriter()))
                        .setErr(new PrintWriter(err))
                        .execute("decode", input.length % 2 == 0 ? "--json" : "-");
                require(status == ExitStatus.SUCCESS || status == ExitStatus.BAD_INPUT, err);
            } finally {
                System.setIn(standard);
            }
        }

        @Override
        List<byte[]> seeds() {
            String zeros = "00000000 00000000 00000000 00000000\n";
            return List.of(
                    text("[1.5] mlx5_0: dump error cqe\n" + zeros.repeat(3) + "00000000 00008813 08000123 0001a2d2\n"),
                    text("00000000: 00 00 01 0a 00 01 23 02 00 00 00 08 00 00 00 00\n00000010: 00 00 "
                            + "00 40 00 00 12 34 00 00 7f 00 00 00 10 00\n"),
                    text("mlx5_cmd_out_err:808:(pid 1): CREATE_QP(0x500) op_mod(0x0) failed, status "
                            + "bad parameter(0x3), syndrome (0x1234), err(-22)\n"),
                    text("print_health_info: assert_var[0] 0x00000001\nfw_ver 16.35.4030\nhw_id "
                            + "0x0000020d\nsynd 0x1: firmware internal error\next_synd 0x0001\n"),
                    text("01:00.0 Ethernet controller\n00: b3 15 17 10 06 04 10 00 00 00 00 02 00 00 00 00\n"),
                    text(HexFormat.of().formatHex(FRAMES.seeds().get(0))),
                    PCAP.seeds().get(0));
        }
    },

    QTEST {
        @Override
        void run(byte[] input) throws IOException {
            StringWriter out = new StringWriter();
            new QtestPort(new QtestMachine(AdapterConfig.defaults()), new PrintWriter(out))
                    .serve(new InputStreamReader(new ByteArrayInputStream(input), StandardCharsets.UTF_8));
            for (String line : out.toString().split("\n")) {
                require(
                        line.isEmpty()
                                || Stream.of("OK", "FAIL ", "IRQ ", "FRAME ").anyMatch(line::startsWith),
                        line);
            }
        }

        @Override
        List<byte[]> seeds() {
            return List.of(
                    text("readl 0x8000000000\nwriteq 0x1000 7\nread 4096 8\nmemset 0 16 255\nwrite 16 "
                            + "2 0xabcd\nreadb 17\nwritel 0x8000000018 0x1000000\n"),
                    text("irq_intercept_in hca\nframe_intercept\nclock_step 1000\nreset\nframe_in 0x"
                            + HexFormat.of().formatHex(FRAMES.seeds().get(0)) + "\n"));
        }
    },

    VFIO_USER {
        @Override
        void run(byte[] input) throws IOException {
            FuzzedVfioServer.INSTANCE.converse(input);
        }

        @Override
        List<byte[]> seeds() {
            byte[] version = FuzzedVfioServer.message(1, 0x1_0000);
            return Stream.of(
                            FuzzedVfioServer.message(2, 32, 3, 0, 0, 0x1000, 0, 0x1000, 0),
                            FuzzedVfioServer.message(3, 24, 0, 0x1000, 0, 0x1000, 0),
                            FuzzedVfioServer.message(5, 32, 0, 7, 0, 0, 0, 0, 0),
                            FuzzedVfioServer.message(7, 16, 0, 2, 0),
                            FuzzedVfioServer.message(8, 20, 0x21, 2, 0, 1),
                            FuzzedVfioServer.message(9, 0, 0, 7, 64),
                            FuzzedVfioServer.message(10, 4, 0, 7, 4, 6),
                            FuzzedVfioServer.message(10, 0x18, 0, 0, 4, 1),
                            FuzzedVfioServer.message(13))
                    .map(message -> Flyweights.join(version, message))
                    .toList();
        }
    },

    FRAMES {
        /** A frame that is read is written again, and that must read as the same packet. */
        @Override
        void run(byte[] input) {
            PacketCodec codec = new PacketCodec();
            Packet packet = new Packet();
            for (LinkLayer link : LinkLayer.values()) {
                if (codec.decode(link, new UnsafeBuffer(input), 0, input.length, packet) == PacketCodec.Result.OK) {
                    byte[] once = encode(packet);
                    require(
                            codec.decode(link, new UnsafeBuffer(once), 0, once.length, packet) == PacketCodec.Result.OK
                                    && Arrays.equals(once, encode(packet)),
                            "the frame does not survive a round trip");
                }
                require(!new FrameReceived(Bytes.copyOf(input), link).summary().isEmpty(), "the frame has no summary");
            }
            EthernetHost.receive(input);
        }

        @Override
        List<byte[]> seeds() {
            List<byte[]> frames = new ArrayList<>();
            for (Route.Network network : Route.Network.values()) {
                for (int opcode : new int[] {
                    BthOperation.WRITE_ONLY_IMMEDIATE,
                    BthOperation.ATOMIC_ACKNOWLEDGE,
                    BthTransport.UD | BthOperation.SEND_ONLY
                }) {
                    Packet packet = new Packet();
                    packet.route.network = network;
                    packet.route.vlanTag = opcode == BthOperation.ATOMIC_ACKNOWLEDGE ? 5 : Route.UNTAGGED;
                    packet.opcode = opcode;
                    packet.payload.wrap(new byte[Opcodes.hasPayload(opcode) ? 5 : 0]);
                    frames.add(encode(packet));
                }
            }
            return frames;
        }
    },

    PCAP {
        @Override
        void run(byte[] input) {
            try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(input), "input")) {
                for (int frames = 0; reader.next() != null; frames++) {
                    require(frames < input.length, "frames without end");
                }
            } catch (BadInput refused) {
                require(
                        refused.getMessage().contains("input"),
                        "the refusal does not name the file: " + refused.getMessage());
            }
        }

        @Override
        List<byte[]> seeds() {
            byte[] frame = dwords(-1, -1, 0, 0x608);
            Stream<byte[]> classic =
                    Stream.of(dwords(0xa1b2c3d4, 0x4_0002, 0, 0, 0xffff, 1), dwords(1, 2, 16, 16), frame);
            Stream<byte[]> blocks = Stream.of(
                    block(0x0a0d0d0a, dwords(0x1a2b3c4d, 1, -1, -1)),
                    block(1, dwords(1, 0xffff, 0x1_0009, 9, 0)),
                    block(6, Flyweights.join(dwords(0, 0, 1, 16, 16), frame)),
                    block(3, Flyweights.join(dwords(16), frame)));
            return Stream.of(classic, blocks)
                    .map(parts -> parts.reduce(new byte[0], Flyweights::join))
                    .toList();
        }

        /** A pcapng block has its length on both sides of its body. */
        private byte[] block(int type, byte[] body) {
            int length = body.length + 3 * Integer.BYTES;
            return Flyweights.join(Flyweights.join(dwords(type, length), body), dwords(length));
        }
    };

    /** Made only for the target that needs it. */
    private static final class Shared {
        static final CommandLine COMMAND = Main.commandLine();
    }

    /** An adapter that takes every frame into an Ethernet queue, and so parses all its headers. */
    private static final class EthernetHost {
        static final Rig RIG =
                new Rig(new ModelDevice(AdapterConfig.defaults()), new Choices(List.of(new ScriptStep(0))));
        static final RigEthernet.Inlet INLET;
        static final Extent BUFFER;

        static {
            RIG.start();
            RigEthernet ethernet = new RigEthernet(RIG);
            INLET = ethernet.inlet();
            ethernet.catchAll(INLET.tir());
            BUFFER = RIG.region().at(0, RigRegion.LONGEST);
            INLET.rq().post(BUFFER);
        }

        static void receive(byte[] frame) {
            RIG.device.frameIn(frame);
            if (INLET.cq().peek() != null) {
                INLET.cq().next(CqeOpcode.RESP_SEND);
                INLET.rq().post(BUFFER);
            }
        }
    }

    abstract void run(byte[] input) throws IOException;

    /** Valid inputs for the fuzzer to start from. */
    abstract List<byte[]> seeds();

    String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static byte[] dwords(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(values);
        return bytes.array();
    }

    static void require(boolean holds, Object otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise.toString());
        }
    }

    private static byte[] encode(Packet packet) {
        byte[] frame = new byte[PacketCodec.frameLength(packet)];
        new PacketCodec().encode(packet, new UnsafeBuffer(frame), 0);
        return frame;
    }

    private static byte[] text(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
