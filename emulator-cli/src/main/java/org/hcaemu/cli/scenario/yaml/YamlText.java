package org.hcaemu.cli.scenario.yaml;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.hcaemu.cli.BadInput;

/** Gets a file's text, whichever editor saved it. */
final class YamlText {
    static final int MAX_BYTES = 8 << 20;

    private static final char NO_BREAK_SPACE = '\u00a0';
    private static final String TAB_STOP = "        ";

    private YamlText() {}

    static String read(String file, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new BadInput(file + ": the file is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
        }
        String text = decode(bytes);
        text = text.startsWith("\ufeff") ? text.substring(1) : text;
        text = text.endsWith("\u001a") ? text.substring(0, text.length() - 1) : text;
        return indentWithSpaces(file, text.replace("\r\n", "\n").replace('\r', '\n'));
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

    /** YAML forbids tabs in indentation. They are taken here unless their width would decide the meaning. */
    private static String indentWithSpaces(String file, String text) {
        if (text.indexOf('\t') < 0 && text.indexOf(NO_BREAK_SPACE) < 0) {
            return text;
        }
        StringBuilder result = new StringBuilder();
        int firstTabbed = 0;
        int firstSpaced = 0;
        int number = 0;
        for (String line : text.split("\n", -1)) {
            number++;
            int indent = indentOf(line);
            String margin = line.substring(0, indent).replace(NO_BREAK_SPACE, ' ');
            boolean counts = indent > 0 && indent < line.length() && line.charAt(indent) != '#';
            if (counts && margin.charAt(0) == '\t') {
                firstTabbed = firstTabbed == 0 ? number : firstTabbed;
            } else if (counts) {
                firstSpaced = firstSpaced == 0 ? number : firstSpaced;
            }
            if (firstTabbed > 0 && firstSpaced > 0) {
                throw new YamlNode.Place(file, firstTabbed, 1)
                        .error("this line is indented with a tab and line " + firstSpaced + " with spaces; use spaces");
            }
            result.append(number == 1 ? "" : "\n");
            result.append(margin.startsWith("\t") ? margin.replace("\t", TAB_STOP) : margin);
            result.append(line, indent, line.length());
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
