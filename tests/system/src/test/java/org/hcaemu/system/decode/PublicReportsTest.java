package org.hcaemu.system.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.Pattern;
import org.hcaemu.cli.Main;
import org.hcaemu.system.SharedFiles;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The decoder against logs from public bug reports: what it finds in each, and what it must say in order. */
class PublicReportsTest {
    private static final Pattern HEADING = Pattern.compile("(?m)^== (?:failed_)?(\\w+), ");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01-mooncake-a | completion completion | local protection error;status 4;no vendor error;lkey
            03-spdk-a | completion | local protection error;status 4
            05-libfabric | completion | remote access error;status 10
            06-ucx-verbs | completion | QP 0xf9db failed: local protection error;0x51;DMA read
            07-nvshmem | completion | local protection error;status 4
            08-devx-a | command | refused CREATE_QP;syndrome 0x2c4154;status is not printed
            10-devx-c | command command | CREATE_DCT;timed out;no syndrome;RST2INIT_QP (0x502) was cancelled
            11-ucx-detail-a | completion | SEND with counter 0 on RC QP 0x14819;hardware syndrome 0x93 (147
            13-ucx-detail-c | completion | RDMA_READ with counter 41 on DC initiator 0x18162;failed at the peer
            15-cmd-line-a | command | refused CREATE_QP;status 0x5;syndrome 0x65b500;run out of QPs
            17-mangled-a | completion | receive queue 0x10a9 failed: local protection error;0x32
            19-mangled-c | command | MODIFY_NIC_VPORT_CONTEXT;status 0x3;syndrome 0xc1f678
            20-event-a | async_event | CQ 0x43e;MLX5_CQ_ERROR_SYNDROME_CQ_OVERRUN;overran
            22-event-c | async_event | IBV_EVENT_QP_ACCESS_ERR;This host refused a peer's request
            24-stuck-a | tx_timeout | SQ 0xab6 has had 15 WQEBBs outstanding for 27.5 s;interrupt was lost
            26-dif-a | signature_error | bad guard (type 0) through key 0x40000bde;0xe3 expected, 0xff1c found
            28-debug-header-a | wqe | SEND with counter 0 on queue 0x1150, 48 bytes
            30-debug-pair-a | wqe cqe | 48 bytes;Success: the SEND;QP 0x1150;0x48632a39b102
            32-createqp-a | command command | run out of QPs;max_qp;log_max_qp
            ../hardware/more/success-cqe | wqe cqe | Success: the SEND
            ../hardware/more/lkey-zero-cqe | cqe | a key that does not exist
            ../hardware/more/dc-read-cqe | async_event cqe | DCT access error;RDMA_READ;remote invalid request
            """)
    void aReportGetsItsAnswer(String report, String types, String answer) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(
                        "decode", SharedFiles.path("reports/" + report + ".txt").toString());
        assertThat(status).as(err.toString()).isZero();
        assertThat(HEADING.matcher(out.toString()).results().map(heading -> heading.group(1)))
                .containsExactly(types.split(" "));
        assertThat(out.toString().replaceAll("\\s+", " "))
                .containsSubsequence(answer.split(";"))
                .doesNotContain("is not allocated", "that does not exist, or belongs");
    }
}
