package org.hcaemu.system.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.hcaemu.system.SharedFiles;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples in Python and C, and the layouts in C and Rust, under those languages' own tools. */
@Tag("lane")
@Tag("examples")
class ForeignDriversTest {
    @TempDir
    Path folder;

    private static String example(String name) {
        return SharedFiles.root().resolve("examples").resolve(name).toString();
    }

    private static List<String> words(String text) {
        return List.of(text.split(" "));
    }

    /** Runs a program, which must succeed, and returns all that it printed. */
    private String run(List<String> command) throws Exception {
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(3, TimeUnit.MINUTES))
                    .as("%s ends", command)
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        assertThat(process.exitValue()).as(Files.readString(log)).isZero();
        return Files.readString(log);
    }

    /** The first packet is lost, so the WRITE takes one timeout of 4.096 us * 2^14. */
    @Test
    void thePythonDriverWritesToItsPeerWithNoFinding() throws Exception {
        List<String> command = new ArrayList<>(List.of("python3", example("qtest-write.py")));
        command.addAll(HcaemuProcess.in(folder).command());
        assertThat(run(command)).isEqualTo("after 68 ms the peer holds \"hello from Python\"\n");
    }

    @Test
    void theCDriverRunsCommandsThroughSharedMemory() throws Exception {
        run(List.of("cc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", "driver", example("vfio-user.c")));
        Process server = HcaemuProcess.in(folder, "serve", "--vfio-user", "hca.sock", "--quiet", "--strict")
                .start();
        try {
            assertThat(run(words("./driver hca.sock"))).matches("device 15b3:1017 asks for [1-9]\\d* boot pages\n");
            server.toHandle().destroy();

            assertThat(server.waitFor()).isZero();
        } finally {
            server.destroyForcibly();
        }
    }

    @Test
    void theWholeHeaderCompiles() throws Exception {
        Files.writeString(
                folder.resolve("prm.h"),
                run(HcaemuProcess.in(folder, "layout", "--format", "c").command()));
        Files.writeString(
                folder.resolve("use.c"),
                "#include \"prm.h\"\n_Static_assert(PRM_COMMAND_OPCODE_CREATE_CQ == 0x400, \"\");\n");
        assertThat(run(words("cc -Wall -Werror -fsyntax-only use.c"))).isEmpty();
    }

    @Test
    void theWholeRustModuleCompilesAndPutsFieldsAtTheirBits() throws Exception {
        Files.writeString(
                folder.resolve("prm.rs"),
                run(HcaemuProcess.in(folder, "layout", "--format", "rust").command()));
        Files.writeString(folder.resolve("main.rs"), """
                mod prm;
                use prm::{cq_context, create_cq_in, values};

                fn main() {
                    let mut bytes = [0u8; create_cq_in::SIZE_IN_BYTES + 16];
                    let log_size = create_cq_in::CQ_CONTEXT.member(cq_context::LOG_CQ_SIZE);
                    create_cq_in::OPCODE.set(&mut bytes, values::command_opcode::CREATE_CQ);
                    bytes[0x1c] = 0xff;
                    log_size.set(&mut bytes, 6);
                    create_cq_in::PAS.at(1).set(&mut bytes, 0x8000_0000_0000_1000);
                    println!("{:x?} {:x} {} {:x?}", &bytes[..2], bytes[0x1c], log_size.get(&bytes), &bytes[0x118..]);
                }
                """);
        run(words("rustc --edition 2021 -D warnings main.rs"));
        assertThat(run(words("./main"))).isEqualTo("[4, 0] e6 6 [80, 0, 0, 0, 0, 0, 10, 0]\n");
    }
}
