package org.hcaemu.generator;

import java.util.Locale;
import java.util.Set;
import javax.lang.model.SourceVersion;
import org.hcaemu.prm.Structure;
import org.jspecify.annotations.Nullable;

/** How the schema's names and sentences are spelled in Java. */
final class JavaText {
    private static final Set<String> TAKEN = Set.of(
            "size", "offset", "buffer", "clear", "copy", "wrap", "allocate", "structure", "layout", "xor", "fold");

    private JavaText() {}

    static String className(String name) {
        StringBuilder camel = new StringBuilder();
        for (String word : name.split("_", -1)) {
            boolean betweenDigits = !camel.isEmpty()
                    && Character.isDigit(camel.charAt(camel.length() - 1))
                    && Character.isDigit(word.charAt(0));
            camel.append(betweenDigits ? "_" : "").append(Character.toUpperCase(word.charAt(0)));
            camel.append(word, 1, word.length());
        }
        return camel.toString();
    }

    static String qualified(String topic, String name) {
        return "org.hcaemu.prm." + topic + "." + className(name);
    }

    static String qualified(Structure structure) {
        return qualified(structure.topic(), structure.name());
    }

    static String methodName(String name) {
        String camel = className(name);
        String method = Character.toLowerCase(camel.charAt(0)) + camel.substring(1);
        return TAKEN.contains(method) || SourceVersion.isKeyword(method) ? method + "Field" : method;
    }

    /** The PRM's "2ERR_QP" is read "to ERR". */
    static String constantName(String name) {
        return (name.startsWith("2") ? "TO_" + name.substring(1) : name).toUpperCase(Locale.ROOT);
    }

    static String literal(@Nullable String text) {
        return text == null ? "null" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    static String javadoc(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("@", "&#64;")
                .replace("*/", "*&#47;");
    }
}
