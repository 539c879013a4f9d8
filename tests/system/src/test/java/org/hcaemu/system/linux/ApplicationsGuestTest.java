package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What people run on a card, between two guests, with its data checked and no misuse finding. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ApplicationsGuestTest {
    private static final int FABRIC_PORT = 47592;
    private static final long MIB = 1 << 20;

    private static final String PTP4L = """
            timeout 90 ptp4l -i eth0 -m -q -H -2 --free_running 1 --freq_est_interval 0 --summary_interval -2 \\
                --logAnnounceInterval -2 --logSyncInterval -2 --logMinDelayReqInterval -2 --delay_filter_length 1 \\
                --announceReceiptTimeout 40 --tx_timestamp_timeout 5000\
            """;

    private Guests guests;
    private Path folder;

    @BeforeAll
    void boot(@TempDir Path shared) throws IOException {
        folder = shared;
        String options = "--hosts 2 --mtu 4200 --serve --strict"
                + " --package libfabric-bin --package linuxptp --package nfs-kernel-server";
        guests = new Guests(folder, options.split(" "));
    }

    @AfterAll
    void powerOff() throws IOException {
        try (Guests ending = guests) {
            assertThat(ending.kernelComplaints(0)).isEmpty();
            assertThat(ending.kernelComplaints(1)).isEmpty();
        }
    }

    @Test
    void theAdapterAdvertisesWhatACardDoesButForTheListedDifferences() {
        String listing = guests.run(0, "ibv_devinfo -v");
        assertThat(listing).containsPattern("active_mtu:\\s+4096");
        DeviceListing.holdAgainstTheCard(listing);
    }

    @Test
    void mpichRunsOverUcx() throws IOException, InterruptedException {
        long before = rdmaBytesAtGuest0();
        MpiCheck.passes(guests, folder, "mpich", "UCX_TLS=rc_x,ud_x,self UCX_NET_DEVICES=mlx5_0:1");
        assertThat(rdmaBytesAtGuest0() - before).isGreaterThan(4 * MIB);
    }

    /** With {@code -c}, each side checks each message. */
    @ParameterizedTest
    @CsvSource({"msg, mlx5_0, 65536", "rdm, mlx5_0, 1048576", "dgram, mlx5_0-dgram, 4000"})
    void libfabricPingPongs(String endpoint, String domain, int bytes) {
        String program = "fi_pingpong -p verbs -c -I 5 -e %s -d %s -S %d".formatted(endpoint, domain, bytes);
        assertThat(guests.pair(0, program, FABRIC_PORT, 1, program + " " + Guests.address(0)))
                .containsPattern(" 5 +=5 ");
    }

    /** Small writes go in the command's capsule, and large ones are fetched by READs. */
    @Test
    void nvmeOverFabricsReadsAndWrites() {
        NvmeTarget.start(guests, "head -c 4M /dev/urandom");
        String stored = guests.run(0, "cksum </dev/shm/disk");
        assertThat(guests.run(1, """
                modprobe nvme_rdma
                echo transport=rdma,traddr=192.0.2.1,trsvcid=4420,nqn=disk >/dev/nvme-fabrics
                %s
                dd if=/dev/nvme0n1 bs=1M iflag=direct status=none | cksum
                """.formatted(NvmeTarget.awaitDisk("/dev/nvme0n1"))))
                .isEqualTo(stored);

        String written = guests.run(1, """
                head -c 4M /dev/urandom >$TMPDIR/disk
                dd if=$TMPDIR/disk of=/dev/nvme0n1 bs=4K count=256 oflag=direct status=none
                dd if=$TMPDIR/disk of=/dev/nvme0n1 bs=1M skip=1 seek=1 oflag=direct status=none
                echo 1 >/sys/class/nvme/nvme0/delete_controller
                cksum <$TMPDIR/disk
                """);
        assertThat(guests.run(0, "cksum </dev/shm/disk")).isEqualTo(written).isNotEqualTo(stored);
    }

    /**
     * The disk checks each field in software, and so does the host's block layer, until it leaves the fields to its
     * adapter. Status 0x282 is a bad guard, and 0x284 a bad reference tag.
     */
    @Test
    void nvmeOverFabricsCatchesACorruptedBlock() throws IOException {
        try (InputStream script = getClass().getResourceAsStream("/linux/nvme-protection.py")) {
            Files.copy(script, folder.resolve("nvme-protection.py"));
        }
        guests.run(0, """
                modprobe -a nvmet_rdma sd_mod
                modprobe scsi_debug dev_size_mb=8 dif=1 dix=1
                %s
                mkdir /run/config; mount -t configfs none /run/config; cd /run/config/nvmet
                mkdir subsystems/safe subsystems/safe/namespaces/1 ports/2
                cd subsystems/safe
                echo 1 >attr_allow_any_host; echo 1 >attr_pi_enable
                echo /dev/sda >namespaces/1/device_path; echo 1 >namespaces/1/enable
                cd ../../ports/2
                echo rdma >addr_trtype; echo ipv4 >addr_adrfam; echo 192.0.2.1 >addr_traddr; echo 4421 >addr_trsvcid
                echo 1 >param_pi_enable
                ln -s /run/config/nvmet/subsystems/safe subsystems
                """.formatted(NvmeTarget.awaitDisk("/dev/sda")));
        String output = guests.run(1, """
                modprobe nvme_rdma
                echo transport=rdma,traddr=192.0.2.1,trsvcid=4421,nqn=safe,nr_io_queues=1 >/dev/nvme-fabrics
                %s
                cat /sys/block/nvme0n1/integrity/format
                for software in 1 0; do
                    echo $software | tee /sys/block/nvme0*n1/integrity/{write_generate,read_verify} >/dev/null
                    head -c 1M /dev/urandom >$TMPDIR/disk
                    dd if=$TMPDIR/disk of=/dev/nvme0n1 bs=512 count=8 oflag=direct status=none
                    dd if=$TMPDIR/disk of=/dev/nvme0n1 bs=1M oflag=direct status=none
                    dd if=/dev/nvme0n1 bs=1M count=1 iflag=direct status=none | cmp - $TMPDIR/disk
                done
                python3 nvme-protection.py
                echo 1 >/sys/class/nvme/nvme0/delete_controller
                """.formatted(NvmeTarget.awaitDisk("/dev/nvme0n1")));

        assertThat(output.lines())
                .containsExactly(
                        "T10-DIF-TYPE1-CRC",
                        "good block: status 0x0",
                        "flipped bit: status 0x282",
                        "misplaced block: status 0x284",
                        "the disk keeps the good block: True");
        for (int rank = 0; rank < 2; rank++) {
            assertThat(guests.kernelComplaints(rank))
                    .satisfiesExactly(
                            line -> assertThat(line).containsPattern("Got SIGERR .* err_type 0 err_offset 207 "),
                            line -> assertThat(line).endsWith("err_type 1 err_offset 207 expected 6 actual 5"));
            guests.run(rank, "dmesg --clear");
        }
    }

    /** The server's grace period holds up only the opening of files, which it is told to end at once. */
    @Test
    void nfsOverRdmaReadsAndWrites() {
        String stored = guests.run(0, """
                modprobe -a nfsd rpcrdma
                mkdir -p /run/export /var/lib/nfs
                touch /var/lib/nfs/{etab,rmtab}
                mount -t tmpfs none /run/export
                mount -t nfsd none /proc/fs/nfsd
                exportfs -i -o rw,fsid=0,insecure,no_root_squash,no_subtree_check 192.0.2.2:/run/export
                rpc.mountd -N 2 -N 3
                rpc.nfsd -N 3 --rdma=20049 2
                echo Y >/proc/fs/nfsd/v4_end_grace
                head -c 3000001 /dev/urandom | tee /run/export/down | cksum
                """);
        long before = rdmaBytesAtGuest0();
        List<String> sums = guests.run(1, """
                modprobe -a rpcrdma nfsv4
                mkdir /run/import
                mount -i -t nfs4 -o vers=4.2,proto=rdma,port=20049,addr=192.0.2.1,clientaddr=192.0.2.2 \\
                    192.0.2.1:/ /run/import
                cksum </run/import/down
                head -c 3000001 /dev/urandom | tee /run/import/up | cksum
                umount /run/import
                """).lines().toList();

        assertThat(sums)
                .containsExactly(
                        stored.strip(), guests.run(0, "cksum </run/export/up").strip());
        assertThat(rdmaBytesAtGuest0() - before).isGreaterThan(3_000_000);
    }

    /** A delay is negative if a frame's timestamp of sending is later than that of its arrival. */
    @Test
    void ptp4lMeasuresNoNegativePathDelay() {
        guests.run(0, PTP4L + " --masterOnly 1 >/dev/null & echo $! >$TMPDIR/ptp4l");
        String log =
                guests.start(1, PTP4L + " -s | grep -m 10 'path delay'").await().output();
        guests.run(0, "kill $(cat $TMPDIR/ptp4l)");

        assertThat(Pattern.compile("path delay +(-?\\d+)")
                        .matcher(log)
                        .results()
                        .map(delay -> Long.parseLong(delay.group(1))))
                .as(log)
                .hasSize(10)
                .allMatch(nanos -> nanos >= 0)
                .anyMatch(nanos -> nanos > 0);
    }

    private long rdmaBytesAtGuest0() {
        return Long.parseLong(guests.run(0, "ethtool -S eth0 | sed -n 's/^ *rx_vport_rdma_unicast_bytes: //p'")
                .strip());
    }
}
