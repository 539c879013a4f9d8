package org.hcaemu.cli.scenario.yaml;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.InputText;

/** Gets a file's text, whatever its line ends. */
final class YamlText {
    private static final String FENCE = "```";

    private YamlText() {}

    static String read(String file, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(YamlFile.MAX_BYTES + 1);
        if (bytes.length > YamlFile.MAX_BYTES) {
            throw new BadInput(file + ": the file is larger than the limit of " + (YamlFile.MAX_BYTES >> 20) + " MiB");
        }
        String text = IOUtils.toString(InputText.reader(new ByteArrayInputStream(bytes)));
        text = text.endsWith("\u001a") ? text.substring(0, text.length() - 1) : text;
        return unfenced(text.replace("\r\n", "\n").replace('\r', '\n'));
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
}
