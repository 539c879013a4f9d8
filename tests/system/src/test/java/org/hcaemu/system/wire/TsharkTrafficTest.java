package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.cli.Main;
import org.hcaemu.wire.Opcodes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wireshark dissects what adapters really send. */
@Tag("lane")
@Tag("tshark")
class TsharkTrafficTest {
    private static final String HOSTS = """
            hosts:
              a:
                memory: {buffer: {pattern: 1}}
                qps: {rc: rc, uc: uc, ud: ud, xrc: xrc_send}
              b:
                memory: {buffer: {pattern: 2}}
                keys: {k1: fast, k2: fast, k3: fast, k4: fast}
                srqs: {target: {xrcd: b.xrcd}}
                qps: {rc: rc, uc: uc, ud: ud, xrc: xrc_receive}
            steps:
              - connect: {ends: [a.rc, b.rc], PATH}
              - connect: {ends: [a.uc, b.uc], PATH}
              - connect: {ends: [a.xrc, b.xrc], PATH}
              - post_recv: {qp: b.rc, count: 8}
              - post_recv: {qp: b.uc, count: 8}
              - post_recv: {qp: b.ud, count: 2}
              - post_recv: {srq: target, count: 8}
              - post_register: {qp: b.rc, key: k1, of: b.buffer}
              - post_register: {qp: b.rc, key: k2, of: b.buffer}
              - post_register: {qp: b.rc, key: k3, of: b.buffer}
              - post_register: {qp: b.rc, key: k4, of: b.buffer}
              - post_send: {qp: a.ud, peer: b.ud, length: 101}
              - post_send: {qp: a.ud, peer: b.ud, length: 101, immediate: 1}
              - post_compare_swap: {qp: a.rc, at: b.buffer, compare: 1, swap: 2, compare_mask: 3, swap_mask: 4}
              - post_fetch_add: {qp: a.rc, at: b.buffer, add: 1, boundaries: 8}
            """;

    private static final String CONNECTED = """
              - post_send: {QP, length: LENGTH}
              - post_send: {QP, length: LENGTH, immediate: 1}
              - post_write: {QP, to: b.buffer, length: LENGTH}
              - post_write: {QP, to: b.buffer, length: LENGTH, immediate: 1}
            """;

    private static final String RELIABLE = """
              - post_send: {QP, length: LENGTH, invalidate: $b.KEY.key}
              - post_read: {QP, from: b.buffer, length: LENGTH}
              - post_compare_swap: {QP, at: b.buffer, compare: 1, swap: 2}
              - post_fetch_add: {QP, at: b.buffer, add: 1}
            """;

    @TempDir
    Path folder;

    private Path capture(Path scenario) {
        Path capture = folder.resolve("run.pcap");
        int status = Main.commandLine().execute("run", "--quiet", "--pcap", capture.toString(), scenario.toString());
        assertThat(status).isZero();
        return capture;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "roce: v1",
                "roce: v2_ipv4",
                "roce: v2_ipv6",
                "roce: v1, vlan: 5",
                "roce: v2_ipv6, vlan: 5",
                "grh: false",
                "grh: true"
            })
    void everyOpcodeThatAnAdapterSendsIsDissectedWithoutComplaint(String path) throws Exception {
        StringBuilder scenario = new StringBuilder(HOSTS.replace("PATH", path));
        scenario.insert(0, path.startsWith("grh") ? "link: infiniband\n" : "");
        int keys = 0;
        for (String qp : List.of("qp: a.uc", "qp: a.rc", "qp: a.xrc, srq: target")) {
            for (String length : List.of("101", "2502")) {
                String steps = qp.endsWith("uc") ? CONNECTED : CONNECTED + RELIABLE.replace("KEY", "k" + ++keys);
                scenario.append(steps.replace("QP", qp).replace("LENGTH", length));
            }
        }

        Path capture = capture(Files.writeString(folder.resolve("all.yaml"), scenario));

        assertThat(Tshark.complaints(capture)).isEmpty();
        assertThat(Tshark.fields(capture, "infiniband.bth.opcode").stream().map(row -> Integer.valueOf(row.get(0))))
                .hasSameElementsAs(IntStream.range(0, 256)
                        .filter(opcode -> Tshark.isPublic(opcode) && opcode != Opcodes.CNP)
                        .boxed()
                        .toList());
    }

    @Test
    void aLossyRunIsAllRoceAndShowsItsNaks() throws Exception {
        Path capture = capture(Path.of(System.getProperty("hcaemu.root"), "examples", "lossy-link.yaml"));

        assertThat(Tshark.complaints(capture)).isEmpty();
        assertThat(Tshark.fields(capture, "udp.dstport", "infiniband.aeth.syndrome"))
                .allMatch(row -> row.get(0).equals("4791"))
                .contains(List.of("4791", "96"));
    }
}
