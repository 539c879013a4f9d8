package org.hcaemu.cli.serve.qtest;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.hcaemu.io.Numbers;
import org.jspecify.annotations.Nullable;

/** The words of one request. However long its line is, it takes no more room than the bytes that it writes. */
final class RequestLine {
    /** The most bytes in one read, write or memset. */
    static final int MAX_TRANSFER = 16 << 20;

    static final int MAX_FRAME = 65535;

    /** No request has more than four words, so a fifth is all that is needed to refuse one. */
    private static final int MAX_WORDS = 5;

    private static final int LONGEST_WORD = 80;

    private final List<String> words = new ArrayList<>();
    private final StringBuilder word = new StringBuilder();
    private @Nullable Payload payload;
    private @Nullable Payload filling;

    void add(char character) {
        if (character == ' ' || character == '\t' || character == '\r' || character == '\uFEFF') {
            endWord();
            return;
        }
        if (word.length() < LONGEST_WORD) {
            word.append(character);
        } else if (word.length() == LONGEST_WORD) {
            word.append("...");
        }
        if (filling != null) {
            filling.add(character);
        }
    }

    void endWord() {
        if (!word.isEmpty() && words.size() < MAX_WORDS) {
            words.add(word.toString());
            filling = payloadThatFollows();
            payload = filling == null ? payload : filling;
        }
        word.setLength(0);
    }

    private @Nullable Payload payloadThatFollows() {
        if (words.size() == 1 && verb().equals("frame_in")) {
            return new Payload(false, MAX_FRAME);
        }
        if (words.size() == 3 && (verb().equals("write") || verb().equals("b64write"))) {
            long size = Numbers.parse(word(2)).orElse(0);
            return new Payload(verb().equals("b64write"), size < 0 || size > MAX_TRANSFER ? 0 : (int) size);
        }
        return null;
    }

    boolean hasArguments() {
        return words.size() > 1;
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
        long value = Numbers.parse(word)
                .orElseThrow(() -> new BadRequest(quote(word) + " is not a 64-bit number in decimal or with 0x"));
        if (Long.compareUnsigned(value, max) > 0) {
            throw new BadRequest(quote(word) + " is too large; the limit is 0x" + Long.toHexString(max));
        }
        return value;
    }

    /** The last word of a request that carries bytes. */
    Payload payload() {
        return Objects.requireNonNull(payload);
    }

    /** A word as a reply can carry it. */
    static String quote(String word) {
        return "'" + word.replaceAll("[^ -~]", "?") + "'";
    }
}
