package org.hcaemu.cli.serve.qtest;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringTokenizer;

/** The words of one request. */
final class RequestLine {
    private static final int LONGEST_QUOTE = 40;

    private final List<String> words = new ArrayList<>();

    RequestLine(String line) {
        StringTokenizer tokens = new StringTokenizer(line, " \t\r\uFEFF");
        // No request has more than four words, so a fifth is all that is needed to refuse one.
        while (tokens.hasMoreTokens() && words.size() < 5) {
            words.add(tokens.nextToken());
        }
    }

    String verb() {
        return words.isEmpty() ? "" : words.get(0);
    }

    /** Checks the number of arguments against their names. */
    RequestLine takes(String... names) throws BadRequest {
        if (words.size() != names.length + 1) {
            throw new BadRequest(verb() + " takes " + (names.length == 0 ? "no arguments" : String.join(" ", names)));
        }
        return this;
    }

    String word(int index) {
        return words.get(index);
    }

    /** An unsigned number of at most {@code max}. */
    long number(int index, long max) throws BadRequest {
        String word = word(index);
        boolean hex = isHex(word);
        long value;
        try {
            value = Long.parseUnsignedLong(word, hex ? 2 : 0, word.length(), hex ? 16 : 10);
        } catch (NumberFormatException e) {
            throw new BadRequest(quote(word) + " is not a 64-bit number in decimal or with 0x");
        }
        if (Long.compareUnsigned(value, max) > 0) {
            throw new BadRequest(quote(word) + " is too large; the limit is 0x" + Long.toHexString(max));
        }
        return value;
    }

    byte[] bytes(int index) throws BadRequest {
        String word = word(index);
        try {
            if (isHex(word)) {
                return HexFormat.of().parseHex(word.substring(2));
            }
        } catch (IllegalArgumentException e) {
            throw new BadRequest(quote(word) + " is not two hexadecimal digits for each byte");
        }
        throw new BadRequest(quote(word) + " is not 0x followed by bytes");
    }

    private static boolean isHex(String word) {
        return word.length() > 2 && word.regionMatches(true, 0, "0x", 0, 2);
    }

    /** A word as a reply can carry it: short, and printable. */
    static String quote(String word) {
        String shown = word.length() > LONGEST_QUOTE ? word.substring(0, LONGEST_QUOTE) + "..." : word;
        return "'" + shown.replaceAll("[^ -~]", "?") + "'";
    }
}
