package org.hcaemu.cli.scenario.yaml;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import org.hcaemu.cli.io.BadInput;

/** Gets a file's text, whichever editor saved it. */
final class YamlText {
    static final int MAX_BYTES = 8 << 20;

    private static final char NO_BREAK_SPACE = '\u00a0';
    private static final String FENCE = "```";

    private YamlText() {}

    static String read(String file, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new BadInput(file + ": the file is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
        }
        String text = decode(bytes);
        text = text.startsWith("\ufeff") ? text.substring(1) : text;
        text = text.endsWith("\u001a") ? text.substring(0, text.length() - 1) : text;
        return unfenced(text.replace("\r\n", "\n").replace('\r', '\n'));
    }

    /** YAML starts with an ASCII character or a byte order mark, so its first bytes give the encoding away. */
    private static String decode(byte[] bytes) {
        int start = bytes.length < 2 ? -1 : (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff);
        if (start == 0xfffe || (start > 0 && bytes[1] == 0)) {
            return new String(bytes, StandardCharsets.UTF_16LE);
        }
        if (start == 0xfeff || (start > 0 && bytes[0] == 0)) {
            return new String(bytes, StandardCharsets.UTF_16BE);
        }
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException notUtf8) {
            return new String(bytes, Charset.forName("windows-1252"));
        }
    }

    /** The text without the fences that come along when it is copied from Markdown. Its lines keep their numbers. */
    private static String unfenced(String text) {
        String content = text.strip();
        int firstEnd = content.indexOf('\n');
        if (firstEnd < 0 || !content.startsWith(FENCE) || !content.endsWith("\n" + FENCE)) {
            return text;
        }
        return text.substring(0, text.indexOf(FENCE)) + content.substring(firstEnd, content.length() - FENCE.length());
    }

    /** The number of the first line that is indented with a tab, which YAML forbids; or 0. */
    static int firstTabbedLine(String text) {
        int at = text.indexOf("\n\t");
        return text.startsWith("\t") ? 1 : at < 0 ? 0 : text.substring(0, at).split("\n", -1).length + 1;
    }

    /** The text with plain spaces in its margins, and tab stops so far apart. */
    static String indentWithSpaces(String text, int tabWidth) {
        if (text.indexOf('\t') < 0 && text.indexOf(NO_BREAK_SPACE) < 0) {
            return text;
        }
        StringJoiner result = new StringJoiner("\n");
        for (String line : text.split("\n", -1)) {
            int indent = indentOf(line);
            String margin = line.substring(0, indent).replace(NO_BREAK_SPACE, ' ');
            result.add((line.startsWith("\t") ? margin.replace("\t", " ".repeat(tabWidth)) : margin)
                    + line.substring(indent));
        }
        return result.toString();
    }

    private static int indentOf(String line) {
        int indent = 0;
        while (indent < line.length() && isBlank(line.charAt(indent))) {
            indent++;
        }
        return indent;
    }

    private static boolean isBlank(char c) {
        return c == ' ' || c == '\t' || c == NO_BREAK_SPACE;
    }

    /** The text with a plain space for each tab or no-break space outside quotes, as the parser refuses some. */
    static String separateWithSpaces(String text) {
        char[] chars = text.toCharArray();
        char quote = 0;
        char last = '\n';
        for (int i = 0; i < chars.length; i++) {
            char c = chars[i];
            if (quote != 0) {
                quote = c == '\n' || (c == quote && last != '\\') ? 0 : quote;
            } else if ((c == '"' || c == '\'') && "\n:-,[{'".indexOf(last) >= 0) {
                quote = c;
            } else if (isBlank(c)) {
                chars[i] = ' ';
            }
            last = isBlank(c) ? last : c;
        }
        return new String(chars);
    }
}
