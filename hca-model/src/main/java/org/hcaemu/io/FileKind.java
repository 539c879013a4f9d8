package org.hcaemu.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * A kind of output, and how an earlier one is known.
 *
 * @param name with its article, such as "a capture"
 * @param start a regular expression for the first bytes, each of which is one character
 */
public record FileKind(String name, String start) {
    private static final int HEAD = 512;

    /** Whether replacing this regular file loses nothing but an earlier output. */
    boolean mayReplace(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            String head = new String(in.readNBytes(HEAD), StandardCharsets.ISO_8859_1);
            return head.isEmpty() || Pattern.compile(start).matcher(head).lookingAt();
        }
    }
}
