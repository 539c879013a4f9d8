package org.hcaemu.cli.scenario.yaml;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hcaemu.cli.io.NearestWord;

/**
 * What a step or a declaration is called, and the keys that it takes.
 *
 * @param keys the first is the subject, for which a lone value stands: {@code poll: bob} is {@code poll: {cq: bob}}
 */
public record Signature(String name, List<String> keys) {
    /** From the form {@code "poll: cq count timeout"}. */
    public static Signature of(String line) {
        int colon = line.indexOf(':');
        String keys = line.substring(colon + 1).strip();
        return new Signature(line.substring(0, colon), keys.isEmpty() ? List.of() : List.of(keys.split(" ")));
    }

    /** Checks a node's keys against this signature. */
    public Keys read(YamlNode node) {
        Map<String, YamlNode> values = new LinkedHashMap<>();
        if (!keys.isEmpty() && (node.isScalar() || node.isList())) {
            values.put(keys.get(0), node);
        } else {
            for (YamlNode.Entry entry : node.entries()) {
                if (entry.value().isEmpty() && NearestWord.of(entry.key().word(), keys) == null && !values.isEmpty()) {
                    throw entry.key()
                            .error(YamlNode.quote(entry.key().text()) + " is no key of " + name
                                    + "; quote a text that holds a comma");
                }
                values.put(entry.key().choice(name + " key", keys), entry.value());
            }
        }
        return new Keys(this, node, values);
    }
}
