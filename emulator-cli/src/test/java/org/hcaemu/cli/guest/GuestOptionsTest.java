package org.hcaemu.cli.guest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.hcaemu.cli.Hcaemu;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class GuestOptionsTest {
    private static GuestOptions parse(String... arguments) {
        GuestCommand command = new GuestCommand();
        new CommandLine(command).parseArgs(arguments);
        return command.options;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --hosts 0               | --hosts takes a number from 1 to 32
            --hosts                 | Missing required parameter for option '--hosts'
            --mtu 100               | --mtu takes a number from 1280 to 9978
            --soft-roce=1           | --soft-roce takes a number from 0 to 0
            --kernel 2.6            | --kernel takes 6.12, 6.1 or a readable bzImage
            --memory lots           | --memory takes a size
            --package a;b           | not the name of a package
            --accel xen             | --accel takes kvm or tcg
            --serve "--trace        | --serve has an unmatched quote
            --env 1=2               | --env takes NAME or NAME=VALUE
            --env RANK=3            | set RANK, which tells the guests apart
            --share /no/such/folder | there is no folder /no/such/folder
            --share /               | a guest needs its own /
            --colour                | unknown option '--colour'
            """)
    void badUsageIsRefusedBeforeAnythingIsFetched(String arguments, String message) {
        Hcaemu run = Hcaemu.run(("guest " + arguments).split(" "));
        assertThat(run.err()).contains(message);
        assertThat(run.status()).isEqualTo(2);
    }

    @Test
    void optionsEndAtTheCommandAndTheLastValueCounts() {
        GuestOptions options = parse("--timeout", "9", "--timeout=5", "ls", "--label", "-h");
        assertThat(options.timeout).isEqualTo(5);
        assertThat(options.command).containsExactly("ls", "--label", "-h");
        assertThat(parse("--", "--odd").command).containsExactly("--odd");
    }

    @Test
    void theServersOptionsAreSplitAsAShellWould() {
        assertThat(parse("--serve", "--strict", "--serve", " --pcap 'a b'.pcap  c\\ d \"\" $HOME")
                        .serverArguments())
                .containsExactly("--quiet", "--strict", "--pcap", "a b.pcap", "c d", "", "$HOME");
    }

    @Test
    void aVariableHasItsValueOrTheHostsAndThePathKeepsTheGuestsCommands() {
        assertThat(parse("--env", "A=b=c d", "--env", "E=", "--env", "HCAEMU_NOT_SET", "--env", "PATH")
                        .environment())
                .containsExactly("A=b=c d", "E=", "PATH=/run/guest/commands:" + System.getenv("PATH"));
    }

    @Test
    void aSharedFolderIsMountedOnceAndBeforeThoseInsideIt(@TempDir Path folder) throws IOException {
        Path outer = folder.toRealPath();
        Path inner = Files.createDirectory(outer.resolve("inner"));
        assertThat(parse("--share", inner.toString(), "--share", inner + "/..", "--share", outer.toString())
                        .writableFolders())
                .hasSize(3)
                .containsSubsequence(outer, inner);
    }
}
