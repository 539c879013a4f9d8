package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Linux's netdev, raw-packet QPs and DPDK, between two guests. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EthernetGuestTest {
    private static final String OFFLOADS =
            "ethtool -K eth0 tx %1$s rx %1$s tso %1$s rxvlan %1$s txvlan %1$s rxhash %1$s";

    private static final String RECEIVE_FILE = """
            timeout 60 /usr/bin/python3 -S -c '
            import _socket, os
            server = _socket.socket(_socket.AF_INET6)
            server.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 1)
            server.bind(("::", 5000))
            server.listen()
            os.dup2(server._accept()[0], 0)
            os.execvp("cksum", ["cksum"])'
            """;

    private Guests guests;

    @BeforeAll
    void boot(@TempDir Path folder) throws IOException {
        guests = new Guests(
                folder,
                "--hosts",
                "2",
                "--serve",
                "--strict",
                "--package",
                "dpdk-dev",
                "--package",
                "librte-net-mlx5-23",
                "--package",
                "librte-mempool-ring23");
    }

    @AfterAll
    void powerOff() throws IOException {
        guests.close();
    }

    @Test
    @Order(1)
    void pingWorksAtBothMtusOverAVlanAndOverIpv6() {
        guests.ping(1, "-s 1472 192.0.2.1");
        both("""
                ip link set eth0 mtu 9000
                ip link add link eth0 name eth0.5 up type vlan id 5
                ip address add 198.51.100.$((1 + RANK))/24 dev eth0.5
                ip address add 2001:db8::$((1 + RANK))/64 dev eth0 nodad
                """);
        guests.ping(1, "-s 8972 192.0.2.1");
        guests.ping(1, "-s 8972 198.51.100.1");
        guests.ping(1, "-s 8952 2001:db8::1");
        transfer("198.51.100.1");
        both("ip link set eth0 mtu 1500");

        assertThat(counter(0, "rx_removed_vlan_packets")).isPositive();
        assertThat(counter(1, "tx_added_vlan_packets")).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "on"})
    @Order(2)
    void tcpFlowsWithAndWithoutOffloads(String state) {
        both(OFFLOADS.formatted(state));
        long segmented = counter(1, "tx_tso_packets");
        long summed = counter(0, "rx_csum_complete");

        assertThat(guests.pair(0, "iperf3 -s -1", 5201, 1, "iperf3 -c 192.0.2.1 -n 8M"))
                .contains("receiver");
        transfer("2001:db8::1");

        assertThat(counter(1, "tx_tso_packets") > segmented).as("LSO was used").isEqualTo(state.equals("on"));
        assertThat(counter(0, "rx_csum_complete") > summed)
                .as("checksums were used")
                .isEqualTo(state.equals("on"));
    }

    @ParameterizedTest
    @CsvSource({"off, off", "off, on", "on, on", "on, off"})
    @Order(3)
    void aFileSurvivesEachKindOfReceiveQueue(String striding, String compression) {
        // These mini CQEs have no hash, and Linux warns if it has to turn rxhash off itself.
        guests.run(0, """
                ethtool -K eth0 rxhash off
                ethtool --set-priv-flags eth0 rx_striding_rq %s rx_cqe_compress %s
                """.formatted(striding, compression));
        long compressed = counter(0, "rx_cqe_compress_pkts");

        transfer("192.0.2.1");

        assertThat(guests.run(0, "ethtool --show-priv-flags eth0")).containsPattern("rx_striding_rq *: " + striding);
        assertThat(counter(0, "rx_cqe_compress_pkts") > compressed).isEqualTo(compression.equals("on"));
    }

    @Test
    @Order(4)
    void channelsAndRingsChangeAndTheSelfTestPasses() {
        guests.run(0, "ethtool -K eth0 rxhash on; ethtool -L eth0 combined 1; ethtool -G eth0 rx 256 tx 128");
        transfer("192.0.2.1");
        assertThat(guests.run(0, "ethtool -l eth0 | tail -1; ethtool -g eth0"))
                .containsPattern("(?s)Combined:\\s+1.*TX:\\s+128");

        guests.run(0, "ethtool -L eth0 combined 2; ethtool -G eth0 rx 1024 tx 1024; ethtool -X eth0 hfunc xor");
        transfer("192.0.2.1");
        assertThat(guests.run(0, "ethtool -t eth0")).contains("PASS");
    }

    @Test
    @Order(5)
    void theCountersAgreeAndNoChecksumWasWrong() {
        assertThat(counter(0, "rx_vport_unicast_packets"))
                .isGreaterThan(1000)
                .isCloseTo(counter(1, "tx_vport_unicast_packets"), Offset.offset(10L));
        assertThat(counter(0, "rx_bytes_phy")).isCloseTo(counter(1, "tx_bytes_phy"), Offset.offset(10_000L));
        assertThat(counter(0, "rx_wqe_err")).isZero();
        assertThat(guests.run(0, "nstat -asz TcpInCsumErrors; dmesg"))
                .containsPattern("TcpInCsumErrors +0 ")
                .doesNotContain("hw csum failure");
        assertThat(guests.kernelComplaints(0)).isEmpty();
        assertThat(guests.kernelComplaints(1)).isEmpty();
    }

    /** Nobody has the address 192.0.2.77, so an answer from it is a frame that testpmd has turned round. */
    @Test
    @Order(0)
    void dpdkForwards() {
        Guests.Job testpmd = guests.start(0, """
                cd $TMPDIR; mkfifo enter
                device=$(basename $(readlink /sys/class/net/eth0/device))
                stdbuf -oL dpdk-testpmd --no-huge -m 256 --no-telemetry -l 0,1 -a $device -- --forward-mode=5tswap \\
                    --total-num-mbufs=4096 --rxq=2 --txq=2 <>enter 2>&1 | tee testpmd.log || echo failed >>testpmd.log
                """);
        String start = guests.run(0, """
                until grep -Eqs 'Press enter|^failed' $TMPDIR/testpmd.log; do sleep 1; done
                cat $TMPDIR/testpmd.log
                """);
        assertThat(start).contains("mlx5_pci", "Press enter");

        Guests.Result echoes = guests.start(1, """
                ip neighbour add 192.0.2.77 lladdr 02:00:00:00:00:77 dev eth0
                exec 3<>/dev/udp/192.0.2.77/7
                for word in {a..t}; do printf $word >&3; read -t 10 -N 1 echo <&3; printf $echo; done
                """).await();
        guests.run(0, "echo 1<>$TMPDIR/enter");

        assertThat(testpmd.output()).containsPattern("TX-packets: [2-9]\\d ");
        assertThat(echoes.output()).isEqualTo("abcdefghijklmnopqrst");
    }

    private void both(String command) {
        Stream.of(0, 1).map(rank -> guests.start(rank, command)).toList().forEach(Guests.Job::output);
    }

    /** Sends a file of random bytes over TCP from guest 1 to guest 0, and compares its checksums. */
    private void transfer(String address) {
        Guests.Job receiver = guests.start(0, RECEIVE_FILE);
        guests.run(0, "await-listener 5000");
        String sent = guests.run(1, """
                [ -e $TMPDIR/file ] || head -c 3000000 /dev/urandom >$TMPDIR/file
                cat $TMPDIR/file >/dev/tcp/%s/5000
                cksum <$TMPDIR/file
                """.formatted(address));
        assertThat(receiver.output()).contains(" 3000000").isEqualTo(sent);
    }

    private long counter(int rank, String name) {
        return Long.parseLong(guests.run(rank, "ethtool -S eth0 | sed -n 's/^ *" + name + ": //p'")
                .strip());
    }
}
