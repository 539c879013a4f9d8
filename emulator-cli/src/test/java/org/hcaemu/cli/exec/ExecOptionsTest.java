package org.hcaemu.cli.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.hcaemu.cli.Main;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.trace.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExecOptionsTest {
    private static ExecCommand parse(String words) {
        return (ExecCommand) Main.commandLine()
                .parseArgs(("exec " + words).split(" "))
                .subcommand()
                .commandSpec()
                .userObject();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "prog --adapters 3 -h | prog --adapters 3 -h",
                "--strict -- -prog -- x | -prog -- x",
                "--trace ./prog cqe | ./prog cqe",
                "--trace --strict prog | prog",
                "--trace cqe,wqe prog | prog",
                "--trace=cqe state | state",
                "--awkward all --allow cq-overrun prog a | prog a"
            })
    void optionsEndAtTheCommand(String words, String command) {
        ExecCommand parsed = parse(words);
        assertThat(parsed.command).isEqualTo(List.of(command.split(" ")));
        assertThat(parsed.adapters).isOne();
    }

    @Test
    void traceTakesTopicsOrTheUsualOnes() {
        assertThat(parse("--trace cqe,wqe prog").topics).containsExactly(Topic.CQE, Topic.WQE);
        assertThat(parse("--trace prog").topics).hasSize(5);
    }

    @Test
    void addressesCountUp() {
        assertThat(parse("--adapters 2 prog").addresses()).hasToString("[127.0.0.1, 127.0.0.2]");
        assertThat(parse("--adapters 2 --address 10.0.0.255 prog").addresses()).hasToString("[10.0.0.255, 10.0.1.0]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "::1", "0.0.0.0", "224.0.0.1", "10.0.0"})
    void anAddressMustBeAHosts(String address) {
        assertThatThrownBy(() -> parse("--address " + address + " prog").addresses())
                .isInstanceOf(BadInput.class)
                .hasMessageContaining(address);
    }
}
