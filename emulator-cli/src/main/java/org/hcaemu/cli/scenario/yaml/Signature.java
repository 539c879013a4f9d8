package org.hcaemu.cli.scenario.yaml;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hcaemu.cli.io.BadInput;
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
            List<String> mistakes = new ArrayList<>();
            for (YamlNode.Entry entry : node.entries()) {
                if (keys.contains(entry.key().word())) {
                    values.put(entry.key().word(), entry.value());
                } else if (mistakes.size() < YamlFile.MAX_MISTAKES) {
                    mistakes.addAll(unknown(entry, !values.isEmpty()).messages());
                }
            }
            if (!mistakes.isEmpty()) {
                throw new BadInput(mistakes);
            }
        }
        return new Keys(this, node, values);
    }

    private BadInput unknown(YamlNode.Entry entry, boolean followsValue) {
        YamlNode key = entry.key();
        if (followsValue
                && entry.value().isEmpty()
                && NearestWord.of(key.word(), keys) == null
                && !keys.contains(key.word().split("[ :]", 2)[0])) {
            return key.error(
                    YamlNode.quote(key.text()) + " is no key of " + name + "; quote a text that holds a comma");
        }
        return key.unknown(name + " key", keys);
    }
}
