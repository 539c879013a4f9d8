package org.hcaemu.system.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command runs as it is, and nothing outlasts it. */
@Tag("lane")
@Tag("exec")
class ExecLaunchTest {
    /** Prints the numbers of a shell and of a descendant that has left its session and ignores SIGTERM. */
    private static final String FAMILY = "(trap '' TERM; setsid sleep 600 & echo $$ $!);";

    private static Sandbox sandbox;

    @BeforeAll
    static void prepare(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
    }

    @AfterEach
    void nothingStaysOnDisk() {
        Sandbox.until(() -> sandbox.temporary.toFile().list().length == 0);
    }

    private static void assertGone(String pids) {
        for (String pid : pids.strip().split(" ")) {
            Sandbox.until(() -> !Files.exists(Path.of("/proc", pid)));
        }
    }

    @Test
    void streamsDescriptorsArgumentsAndStatusAreTheCommands() {
        String probe = "cat; echo err >&2; echo three >&3; printf '%s|' \"$@\""
                + " | od -An -c | tr -d ' \\n'; ls /proc/$$/fd | xargs; exit 42";
        sandbox.shell("cat >probe <<'END'\n" + probe + "\nEND").clean();
        String arguments = " bash probe --strict '' '@x' $'\\xff' -h <<<in 3>three";
        Sandbox.Result plain = sandbox.shell("env" + arguments);
        assertThat(plain.out()).startsWith("in\n--strict||@x|377|-h|0 1 2 ");
        assertThat(sandbox.shell("\"$@\"" + arguments)).isEqualTo(plain);
        assertThat(Sandbox.read(sandbox.folder.resolve("three"))).isEqualTo("three\n");
    }

    @Test
    void theLauncherLeavesTheLocaleTheLimitsAndTheSignalsAsTheyWere() throws IOException, InterruptedException {
        String show = " sh -c 'echo ${LC_ALL-unset}; ulimit -n; grep -E \"Sig(Blk|Ign)\" /proc/self/status';";
        String script = "unset LC_ALL LC_CTYPE LANG; ulimit -Sn 500; trap '' HUP; $1" + show + "LC_ALL=POSIX $1" + show;
        List<String> outputs = new ArrayList<>();
        for (String prefix : List.of("env", "bin/hcaemu exec")) {
            ProcessBuilder builder =
                    new ProcessBuilder("sh", "-c", script, "sh", prefix).directory(Sandbox.ROOT.toFile());
            builder.environment()
                    .put("XDG_CACHE_HOME", sandbox.folder.resolve("launcher").toString());
            Process process = builder.start();
            outputs.add(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
            assertThat(process.waitFor()).isZero();
        }
        assertThat(outputs.get(1)).contains("unset", "POSIX").isEqualTo(outputs.get(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"HUP", "INT", "QUIT", "TERM", "USR1", "USR2"})
    void aSignalToTheServerReachesTheCommand(String signal) {
        Sandbox.Run run = sandbox.startExec(
                "", "trap 'echo caught; kill $!; exit 5' " + signal + "; sleep 600 & echo ready; wait");
        run.firstLine();
        sandbox.shell("kill -" + signal + " " + run.process().pid()).clean();
        assertThat(run.await()).isEqualTo(new Sandbox.Result(5, "ready\ncaught\n", ""));
    }

    @Test
    void aSignalStillArrivesOnceTheServerHasCollectedGarbage() {
        int port = Sandbox.freePort();
        String traffic = "tcp_pair %d '%s' '%2$s 127.0.0.1' >/dev/null"
                .formatted(port, "ibv_rc_pingpong -e -g 3 -n 10000 -p " + port);
        Sandbox.Run run = sandbox.startExec("", traffic + "; trap 'exit 5' INT; sleep 600 & echo ready; wait");
        run.firstLine();
        sandbox.shell("kill -INT " + run.process().pid()).clean();
        assertThat(run.await()).isEqualTo(new Sandbox.Result(5, "ready\n", ""));
    }

    @Test
    void aCommandThatDiesOfASignalTakesTheServerTheSameWay() {
        String script = "/usr/bin/python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))'"
                + " \"$@\" sh -c 'kill -SEGV $$'";
        assertThat(sandbox.shell(script).clean()).isEqualTo("-11\n");
    }

    @Test
    void theTerminalIsTheCommandsAndItsInterruptComesOnceAndSparesTheAdapters() {
        String script = """
                cat >inner.py <<'END'
                import os, signal, subprocess, time
                count = []
                signal.signal(signal.SIGINT, lambda *_: count.append(1))
                print("ready", os.tcgetpgrp(0) == os.getpgrp(), flush=True)
                while not count:
                    time.sleep(0.01)
                time.sleep(1)
                print("interrupts", len(count), subprocess.check_output(["ibv_devinfo"]).count(b"PORT_ACTIVE"))
                END
                /usr/bin/python3 - "$@" /usr/bin/python3 inner.py <<'END'
                import os, pty, sys
                child, terminal = pty.fork()
                if child == 0:
                    os.execv(sys.argv[1], sys.argv[1:])
                lines = open(terminal)
                print(lines.readline(), end="")
                os.write(terminal, b"\\x03")
                print(lines.readline(), os.waitpid(child, 0)[1])
                END
                """;
        assertThat(sandbox.shell(script).clean()).isEqualTo("ready True\n^Cinterrupts 1 1\n 0\n");
    }

    @Test
    void whatTheCommandLeavesRunningIsEnded() {
        assertGone(sandbox.exec("", FAMILY).clean());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-"})
    void killingTheServerOrItsWholeJobEndsAllOfItsProcesses(String job) {
        List<String> words = new ArrayList<>(List.of("setsid"));
        words.addAll(Sandbox.hcaemuExec());
        words.addAll(List.of("bash", "-c", FAMILY + "sleep 600"));
        Sandbox.Run run = sandbox.start(words);
        String pids = run.firstLine();
        sandbox.shell("kill -KILL -- " + job + run.process().pid()).clean();
        assertGone(pids);
    }

    @Test
    void theSocketIsPrivateToTheUser() {
        assertThat(sandbox.exec("", "test -S $HCAEMU_EXEC/socket; test -O $HCAEMU_EXEC; stat -c %a $HCAEMU_EXEC")
                        .clean())
                .isEqualTo("700\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "XDG_CACHE_HOME=$PWD/empty PATH=/none \"$@\" /bin/true | 2 | cannot run cc; install gcc",
                "XDG_CACHE_HOME=$PWD/empty CC=false \"$@\" true | 2 | false cannot compile exec's library",
                "XDG_CACHE_HOME=/proc CC=false \"$@\" true | 2 | false cannot compile exec's library",
                "cc -static -xc -o static - <<<'int main() {}'; \"$@\" ./static | 2 | ./static is linked statically",
                "\"$@\" no-such-program | 127 | cannot run no-such-program: No such file or directory",
                "\"$@\" $'\\e[31mred' | 127 | cannot run ?[31mred: No such file or directory",
                "\"$@\" ./pair.sh | 126 | cannot run ./pair.sh: Permission denied"
            })
    void anObstacleGetsOneLine(String script, int status, String line) {
        Sandbox.Result run = sandbox.shell(script);
        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .startsWith("hcaemu: ")
                .contains(line);
        assertThat(run.status()).isEqualTo(status);
    }

    @Test
    void aUserWithNoCacheIsNoObstacle() {
        assertThat(sandbox.shell("XDG_CACHE_HOME=/proc \"$@\" ibv_devices").clean())
                .contains("mlx5_0");
    }

    @Test
    void foldersWithSpacesAndColonsAreNoObstacle() {
        String script = "mkdir 'a b:c'; XDG_CACHE_HOME=\"$PWD/a b:c\" TMPDIR=\"$PWD/a b:c\" \"$@\" ibv_devices";
        assertThat(sandbox.shell(script).clean()).contains("mlx5_0");
    }
}
