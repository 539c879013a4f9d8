package org.hcaemu.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.hcaemu.cli.Hcaemu;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A wrong scenario is refused before any of it runs, and a failed step ends the run; each names its line. */
class WrongScenarioTest {
    private static final String START = "hosts: [alice, bob]\nsteps:\n  - connect: [alice, bob]\n";

    @TempDir
    Path folder;

    private Hcaemu run(String text) throws IOException {
        return Runs.of(folder, text, List.of());
    }

    private void assertRefused(String text, String message) throws IOException {
        Hcaemu result = run(text);
        assertThat(result.err()).contains(message).hasLineCount(1);
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
    }

    @Test
    void aHostHasAUnicastAddressOfItsOwn() throws IOException {
        assertRefused("{hosts: {a: {mac: '01:00:5e:00:00:01'}}, steps: []}", "is not a unicast address");
        assertRefused("{hosts: {a: {mac: '00:00:00:00:00:00'}}, steps: []}", "is not a unicast address");
        assertRefused("{hosts: {a: {mac: '02:00:00:00:00:02'}, b: {}}, steps: []}", "b has the same MAC address as a");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
        pol: alice => :4:5: unknown step 'pol'; did you mean 'poll'?
        poll:alice => put a space after ':'
        poll: alise => :4:11: unknown cq 'alise'; did you mean 'alice'?
        poll: {cq: alice, cuont: 2} => :4:23: unknown poll key 'cuont'; did you mean 'count'?
        poll: {count: 2} => poll needs the key 'cq'
        poll: {cq: alice, cq: bob} => the key 'cq' appears twice
        poll: {cq: alice.qp} => alice.qp is declared under 'qps', but this needs one of 'cqs'
        poll: {cq: alice, status: flush} => did you mean 'wr_flush_err'?
        poll: {cq: alice, fields: {ownr: 1}} => unknown cqe field 'ownr'; did you mean 'owner'?
        poll: {cq: alice, fields: {owner: 2}} => 2 is out of range: use 0 to 1
        poll: {cq: alice, fields: {opcode: resp_sent}} => did you mean 'resp_send'?
        poll: {cq: alice, count: $n} => unknown variable 'n'
        poll: {cq: alice, count: 1 / 0} => divides by zero
        poll: {cq: alice, count: (1 + 2} => a ')' is missing
        poll: {cq: alice, count: $alice.cq.numbr} => did you mean 'number'?
        wait: 10 => expected a duration with its unit
        post_send: {qp: alice, text: a, hex: "00"} => takes 'text' or 'hex', not both
        post_send: {qp: alice, from: bob} => bob.buffer is on another host
        post_send: {qp: alice, peer: bob} => 'peer' is only for a UD QP
        post_send: {qp: alice, signalled: false} => signal_all: false
        post_recv: {srq: bob} => bob declares no 'srqs'
        connect: {ends: [alice, bob], mtu: 1500} => 'mtu' must be a power of two, such as 1024 or 2048
        command: {host: bob, name: CRAETE_QP} => did you mean 'CREATE_QP'?
        command: {host: bob, name: CREATE_CQ, input: {oi: 1}} => did you mean 'cq_context.oi'?
        expect: {at: alice, fields: {a: 1}} => name one with 'as'
        expect: {at: bob, offset: 4095, text: ab} => 2 bytes at offset 4095 don't fit the 4096 of bob.buffer
        post_send: {qp: bob, pattern: 1, length: 8KiB} => 8192 bytes at offset 0 don't fit
        post_send: {qp: bob, text: hello, world} => quote a text that holds a comma
        query: bob => such as bob.qp
        dump: alice.qp.sg => did you mean 'sq'?
        replay: {host: bob, file: absent.pcap} => absent.pcap: no such file
        repeat: {times: 100000, steps: [repeat: {times: 100000, steps: [wait: 0]}]} => limit of 100000000 steps
        poll: {cq: alice, status: anny} => did you mean 'any'?
        command: {host: bob, name: NOP, status: an} => did you mean 'any'?
        link: {host: bob, rate: unlimted} => did you mean 'unlimited'?
        poll: {cq: alice, count: $alice.cq.polled-1} => to subtract, put a space before '-'
        dump: {at: bob, count: 2} => 'count' needs a ring; use 'length'
        expect_frame: {host: bob, mask: ff} => 'mask' needs 'hex' or 'frame'
        command: {host: bob, name: NOP, payload: cqe} => only for a command that ends in an array
        connect: {ends: [alice, bob], max_rd_atomic: 32} => 32 is out of range: use 1 to 16
        give_pages: {host: bob, count: 65536} => use 0 to 32768
        replay: {host: bob, file: .} => is not a regular file
        poll alice => a ':' is missing after 'poll'
        poll {cq: alice} => a ':' is missing after 'poll'
        poll: {cq: alice, count 2} => a ':' is missing after 'count'
        post_wqe: {qp: bob, segments: [ctrl: {}]} => unknown segment 'ctrl'; did you mean 'control_segment'?
        post_wqe: {qp: bob, segments: [raddr_segment: {}]} => did you mean 'remote_address_segment'?
        post_wqe: {qp: bob, segments: [payload_segment: {}]} => choose from
        post_wqe: {qp: bob, segments: [0000000a 00000101]} => write 'hex:' before them
        include: absent.yaml => absent.yaml: no such file
        include: . => not a regular file
        include: s.yaml => an included file has only steps
        {poll: alice, count: 2} => indent it further
        """)
    void refusesAWrongStep(String step, String message) throws IOException {
        assertRefused(START + "  - " + step, message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
        `` => the file is empty
        [1, 2] => this is not a scenario
        {version: 2, future: 1} => version 2 needs a newer hcaemu
        {host: [a], steps: []} => did you mean 'hosts'?
        {hosts: [a]} => needs the key 'steps'
        {hosts: [a, A], steps: []} => the host 'A' appears twice
        {hosts: [a.b], steps: []} => 'a.b' can't be a name
        {hosts: [a], steps: {wait: 0}} => steps are a list
        {hosts: {a: {cqs: [x, y], qps: [q]}}, steps: []} => a has several 'cqs'; name one of [a.x, a.y]
        {hosts: {a: {memory: {x: 1GiB, y: 1}}}, steps: []} => pass the limit of 1 GiB
        {hosts: {a: {memory: {x: {size: 2, text: abc}}}}, steps: []} => 3 bytes don't fit
        {hosts: {a: {keys: {x: {type: indirect, of: x}}}}, steps: []} => a.x depends on itself
        {hosts: {a: {tags: {t: {cache: non}}}}, steps: []} => did you mean 'none'?
        {hosts: [a], steps: [let: {name: i, value: 1}, let: {name: j, value: $i-1}]} => to subtract, put a space
        {hosts: {a: {pools: {x: 1GiB, y: 1}}}, steps: []} => pass the limit of 1 GiB
        {hosts: {a: {endpoints: {e: {prepost: 256, buffers: 8, inline_threshold: 1MiB}}}}, steps: []} => limit of 1 GiB
        {hosts: {a: {qps: {q: uc}}}, steps: [hand_over: a]} => accepts RC alone
        {hosts: {a: {driver: no}}, steps: [poll: a]} => needs the bundled driver
        """)
    void refusesAWrongDeclaration(String text, String message) throws IOException {
        assertRefused(text, message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
        poll: bob => a completion on bob.cq can never come
        post_send: alice, poll: alice => has status rnr_retry_exc_err, expected success
        post_send: alice, poll: {cq: alice, timeout: 1ms} => did not come within 1000.000 us
        post_nop: alice, poll: {cq: alice, count: 2} => completion 2 of 2
        let: {name: n, value: 0}, poll: {cq: bob, count: $n} => compares nothing
        let: {name: n, value: 0}, expect: {at: bob, fill: 1, length: $n} => compares nothing
        expect: {at: bob, fill: 1, offset: $bob.buffer.size} => compares nothing
        expect_failure: [expect: {at: bob.cq.record, fill: 1, offset: 8}] => compares nothing
        post_nop: alice, poll: {cq: alice, id: 1} => id is 0, expected 1
        post_nop: alice, poll: {cq: alice, length: {at_least: 1}} => length is 0, expected at least 1
        post_nop: alice, poll: {cq: alice, immediate: 0} => no immediate value
        post_nop: alice, poll: {cq: alice, fields: {owner: 1}} => owner is 0, expected 1
        post_nop: alice, expect_empty: alice => to be empty
        post_nop: {qp: alice, count: 65} => has 0 of its 64 WQEBBs free
        arm: alice, post_nop: alice, expect_no_event: alice => but there is one
        wait_event: alice => can never come
        link: {host: bob, up: no}, expect_no_async: bob => but got port_down
        link: {host: bob, up: no}, expect_link: {host: bob, up: yes} => the link of bob is down
        expect_link: {host: bob, frames: {dropped: 1}} => 'dropped' is 0, expected 1
        overwrite: {at: bob, text: abcd}, expect: {at: bob, text: abed} => differs from byte 2 on: found 6364 'cd'
        expect: {at: bob, offset: $bob.buffer.size - 1, text: ab} => don't fit the 4096 of bob.buffer
        expect: {at: bob.cq, entry: 3, fields: {opcode: req}} => bob.cq entry 3: opcode is INVALID, expected REQ
        query: {object: bob.qp, fields: {state: err}} => state is RTS, expected ERR
        command: {host: bob, name: DESTROY_CQ, input: {cqn: 0xffff}} => expected OK
        mmio_read: {host: bob, offset: 4, size: 2, equals: 4} => is 1280, expected 4
        expect_interrupts: {host: bob, vectors: [9]} => expected [9]
        post_send: alice, expect_no_frame: alice => expected no frame
        post_send: alice, expect_frame: {host: alice, headers: {bth: {psn: 9}}} => psn is 0, expected 9
        post_send: alice, expect_frame: {host: alice, hex: ff, length: {at_least: 1}} => differs from byte 0
        let: {name: n, value: 300}, overwrite: {at: bob, fill: $n} => 300 is out of range
        expect_value: {value: 1 + 1, equals: 3} => 1 + 1 is 2, expected 3
        expect_failure: {message: x, steps: [wait: 0]} => every step succeeded
        expect_failure: {message: xyz, steps: [poll: bob]} => expected a failure with 'xyz'
        expect_finding: {host: bob, rule: cq-overrun} => no new finding of the rule cq-overrun
        register: {of: {at: bob, offset: 4090, length: 7}} => 7 bytes at offset 4090 don't fit the 4096 of the buffer
        post_recv: bob, hand_over: bob => with nothing outstanding
        hand_over: bob, hand_over: bob => has been handed over
        destroy: bob.buffer, dump: bob => bob.buffer has been destroyed
        """)
    void failsAtTheStepThatDoesNotHold(String steps, String message) throws IOException {
        Hcaemu result = run("hosts: [alice, bob]\nsteps: [connect: [alice, bob],\n " + steps + ",\n note: unreached]");

        assertThat(result.err()).contains("s.yaml:3:", message).hasLineCount(1);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).contains("\nfailed: ").doesNotContain("unreached");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "expect: {at: bob, fill: 7, offset: 4096}",
                "expect: {at: bob, pattern: 7, length: 0}",
                "expect: {at: bob, text: ''}",
                "expect: {at: bob, hex: ''}",
                "expect: {at: bob, hex: ffff, mask: '0000'}",
                "expect: {at: bob, fill: 1, length: 1, mask: 00ff}",
                "expect: {at: bob.cq, fields: {}}",
                "expect: {at: bob.cq, fields: }",
                "expect: {at: bob.cq, fields: {owner: {at_most: 1}}}",
                "expect_value: {value: 1, at_least: 0}",
                "expect_failure: {message: '', steps: [poll: bob]}",
                "expect_link: {host: bob, frames: {}}",
                "expect_link: {host: bob, frames: {dropped: {at_least: 0}}}",
                "expect_frame: {host: bob, headers: {}}",
                "expect_frame: {host: bob, hex: '', length: 60}",
                "expect_frame: {host: bob, hex: ff, mask: '00', length: 60}",
                "poll: {cq: bob, count: 0}",
                "poll: {cq: bob, fields: {}}",
                "poll: {cq: bob, immediate: {at_most: 0xffffffff}}",
                "poll_frame: {rq: bob, count: 0}",
                "query: {object: bob.qp, fields: {}}",
                "query_port: {host: bob, fields: []}",
                "command: {host: bob, name: NOP, output: {}}",
                "command: {host: bob, name: QUERY_CQ, output: {cq_context: {}}}",
                "command: {host: bob, name: QUERY_CQ, output: {pas: []}}",
                "command: {host: bob, name: QUERY_CQ, output_length: 16, output: {cq_context.oi: 0}}",
                "mmio_read: {host: bob, offset: 0, mask: 0, equals: 0}",
                "mmio_read: {host: bob, offset: 0, size: 1, mask: 0x100, equals: 0}",
                "repeat: {times: 0, steps: [together: [expect_empty: bob]]}"
            })
    void refusesAnExpectationThatComparesNothing(String step) throws IOException {
        assertRefused(START + "  - " + step, "this compares nothing");
    }

    @Test
    void refusesAChainOfDeclarationsThatWouldFillTheStack() throws IOException {
        StringBuilder text = new StringBuilder("steps: []\nhosts:\n a:\n  tables:\n");
        for (int i = 0; i < 2000; i++) {
            text.append("   t%d: {miss: t%d}\n".formatted(i, i + 1));
        }
        assertRefused(text + "   t2000: {}", "passes the limit of 300");
    }

    @Test
    void tellsEveryMistakeOnceAndNothingThatFollowsFromOne() throws IOException {
        Hcaemu result = run("""
                seed: x
                hosts:
                  a:
                    cqs: {cq: {entries: 3}}
                    memory: {ring: {sise: 64}}
                steps:
                  - pol: a
                  - poll: {cq: a, cuont: 1, stauts: any, save: {n: byte_cnt}}
                  - expect_value: {value: $n, equals: 1}
                  - expect: {at: ring, fill: 0}
                  - repeat: {times: 2, steps: [wait: 1, poll: {cq: a, id: $m}]}
                  - send_message: {endpoint: a, name: first, txet: hi}
                  - wait_message: first
                """);

        assertThat(result.err().lines().map(line -> line.replaceFirst("^hcaemu: .*s.yaml:(\\d+):.*", "$1")))
                .containsExactlyInAnyOrder("1", "4", "5", "7", "8", "8", "11", "11", "12");
        assertThat(result.status()).isEqualTo(2);
        assertThat(run(START + "  - pol: bob\n".repeat(500)).err())
                .hasLineCount(101)
                .endsWith("after 100 mistakes\n");
    }
}
