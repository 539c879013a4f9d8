package org.hcaemu.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;

/** One run of the command in this JVM. */
public record Hcaemu(int status, String out, String err) {
    public static Hcaemu run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Hcaemu(status, out.toString(), err.toString());
    }

    /** The "structures" of standard output, which must be one JSON document. */
    @SuppressWarnings("unchecked")
    public List<Map<String, Object>> structures() {
        return (List<Map<String, Object>>) JsonValues.member(out, "structures");
    }

    /** One member of each structure. */
    public List<Object> each(String member) {
        return structures().stream().map(structure -> structure.get(member)).toList();
    }

    @SuppressWarnings("unchecked")
    public Map<String, Object> fields(int structure) {
        return (Map<String, Object>) structures().get(structure).get("fields");
    }
}
