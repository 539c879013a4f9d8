package org.hcaemu.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.hcaemu.cli.JsonValues;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.junit.jupiter.api.Test;

/** An event that the printers have never heard of. */
class EventFormsTest {
    private record ThingHappened(int lkey, long bufferAddress, long count, String note, List<Topic> topics)
            implements Event {
        @Override
        public Topic topic() {
            return Topic.CQE;
        }

        @Override
        public String summary() {
            return note;
        }

        @Override
        public List<Part> parts() {
            byte[] cqe = HexFormat.of().parseHex("00".repeat(48) + "0000000000000100" + "0a000012" + "00000000");
            return List.of(new Part(Cqe.layout(), Bytes.copyOf(cqe)));
        }
    }

    private final Event event = new ThingHappened(0x80000001, 0x1000, 3, "first\033[2J\nsecond", List.of(Topic.WQE));

    @Test
    void theTimelineShowsAnOwnerOfZeroAndKeepsTextInItsColumn() {
        StringWriter text = new StringWriter();
        new Timeline(new PrintWriter(text), Timeline.Detail.NORMAL).onEvent(1_002_030, "alice", event);
        assertThat(text.toString().lines())
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo(" 1002.030 us  alice   first [2J"),
                        line -> assertThat(line).matches(" {24}second"),
                        line -> assertThat(line)
                                .matches(" {24}cqe: .*s_wqe_opcode=SEND .*qpn=0x12 "
                                        + ".*wqe_counter=0 opcode=REQ owner=0"));
    }

    @Test
    void jsonHasTheRecordsComponentsAndItsStructures() throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JsonForm.open(text)) {
            JsonForm.writeEvent(json, 5, "alice", event);
        }
        assertThat(JsonValues.member(text.toString(), "type")).isEqualTo("thing_happened");
        assertThat(JsonValues.member(text.toString(), "details"))
                .isEqualTo(Map.of(
                        "lkey",
                        0x80000001L,
                        "buffer_address",
                        "0x1000",
                        "count",
                        3L,
                        "note",
                        event.summary(),
                        "topics",
                        List.of("wqe")));
        assertThat(text.toString()).contains("\"qpn\": 18", "\"timestamp\": \"0x100\"");
    }
}
