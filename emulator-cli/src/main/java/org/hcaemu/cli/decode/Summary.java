package org.hcaemu.cli.decode;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.hcaemu.cli.report.TextTable;

/** A log's failures in groups, with the likely first cause above what follows from it. */
final class Summary {
    /** Past this many, a new group takes every failure of its kind and role. */
    private static final int MOST_GROUPS = 1000;

    private static final int MOST_PEERS = 10_000;
    private static final int MOST_ROWS = 20;

    /** Failures that differ only in where and when they happened. */
    static final class Group {
        final Place first;
        private final Failure example;
        private final String label;
        private final Map<String, Long> peers = new HashMap<>();
        private long count;

        private Group(Place first, Failure example, String label) {
            this.first = first;
            this.example = example;
            this.label = label;
        }

        long count() {
            return count;
        }

        private String role() {
            return example.role().name().toLowerCase(Locale.ROOT);
        }

        /** In a large job, the peer that most ranks name is the one to look at. */
        private String description() {
            return label
                    + peers.entrySet().stream()
                            .max(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                            .filter(peer -> peer.getValue() > 1 && 2 * peer.getValue() > count)
                            .map(peer -> "; " + peer.getValue() + " of them with peer " + peer.getKey())
                            .orElse("");
        }
    }

    private final Map<String, Group> groups = new LinkedHashMap<>();
    private long total;
    private int peers;

    /** Counts a failure, and returns its group. */
    Group add(Place place, Failure failure) {
        String label = groups.size() < MOST_GROUPS || groups.containsKey(failure.label() + failure.role())
                ? failure.label()
                : "any other " + failure.kind().type();
        Group group = groups.computeIfAbsent(label + failure.role(), key -> new Group(place, failure, label));
        group.count++;
        total++;
        String peer = failure.facts().words("peer");
        if (!peer.isEmpty() && (peers < MOST_PEERS || group.peers.containsKey(peer))) {
            peers += group.peers.merge(peer, 1L, Long::sum) == 1 ? 1 : 0;
        }
        return group;
    }

    long total() {
        return total;
    }

    private List<Group> ranked() {
        return groups.values().stream()
                .sorted(Comparator.comparing(group -> group.example.role()))
                .toList();
    }

    String text() {
        List<Group> ranked = ranked();
        Group first = ranked.get(0);
        String where = first.label + (first.first.text().isEmpty() ? "" : ", at " + first.first.text());
        String verdict =
                switch (first.example.role()) {
                    case CAUSE -> "The likely first cause: " + where + ".";
                    case SYMPTOM ->
                        "The first sign: " + where + ". Its cause may lie on another host, or before this log.";
                    case CONSEQUENCE ->
                        "These only follow from another failure or a shutdown. Look earlier, and in the peer's log.";
                    case NOTICE -> "None of these is a failure by itself.";
                };
        TextTable table = new TextTable().row("count", "first at", "role", "what");
        for (Group group : ranked.subList(0, Math.min(MOST_ROWS, ranked.size()))) {
            table.row(Long.toString(group.count), group.first.text(), group.role(), group.description());
        }
        return TextTable.wrap("", verdict) + "\n" + table.text("  ")
                + (ranked.size() > MOST_ROWS ? "  and " + (ranked.size() - MOST_ROWS) + " more groups\n" : "");
    }

    void writeTo(JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("summary");
        for (Group group : ranked()) {
            json.writeStartObject();
            json.writeStringField("type", group.example.kind().type());
            json.writeStringField("what", group.description());
            json.writeStringField("role", group.role());
            json.writeNumberField("count", group.count);
            group.first.writeTo(json);
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
