package org.hcaemu.cli.decode;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Words that a loop prints with their index, as in {@code cqe[3]=0x8813}. They become rows with offsets. */
final class IndexedWords {
    private static final Pattern ELEMENT = Pattern.compile("(?<![a-z0-9])[cw]qe(?:64)?\\[ ?(\\d{1,3})] ?[=:] ?"
            + "((?:0x)?\\p{XDigit}{1,16}+(?:,? (?:0x)?\\p{XDigit}{2,16}+(?![\\w\\[])){0,63}+)"
            + "(?![\\w.]| (?![cw]qe)\\w)[,;]?");

    /** The digits of a word, which the first element shows. Later ones may have lost their leading zeros. */
    private int width = HexRow.DWORD;

    /** How many bytes one step of the index is, or 0 until a dump has started. */
    private int step;

    String asRows(String line) {
        return line.contains("qe[") || line.contains("qe64[")
                ? ELEMENT.matcher(line).replaceAll(this::asRow)
                : line;
    }

    private String asRow(MatchResult element) {
        int index = Integer.parseInt(element.group(1));
        String[] words = element.group(2).replace("0x", "").split(",? ", -1);
        if (index == 0 || words.length > 1) {
            int digits = words[0].length();
            width = digits == HexRow.BYTE || digits == HexRow.QWORD ? digits : HexRow.DWORD;
        }
        StringBuilder row = new StringBuilder();
        for (String word : words) {
            row.append(' ')
                    .append("0".repeat(Math.max(0, width - word.length())))
                    .append(word);
        }
        int bytes = words.length * width / 2;
        // The index of a row counts rows, words or bytes; only the second row can tell which.
        step = index == 0 ? 0 : step != 0 ? step : stepOf(index, words.length, bytes);
        return String.format(" 0x%03x:%s ", index * step, row);
    }

    private int stepOf(int index, int words, int bytes) {
        return index == bytes && words > 1 ? 1 : index == words ? width / 2 : bytes;
    }
}
