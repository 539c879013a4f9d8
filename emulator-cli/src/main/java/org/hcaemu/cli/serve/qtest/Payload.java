package org.hcaemu.cli.serve.qtest;

import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The bytes that end a request. They are decoded as they come, so their text is never held. */
final class Payload {
    /** Characters that are decoded at a time: whole bytes in either encoding. */
    private static final int PIECE = 4096;

    private final boolean base64;
    private final byte[] bytes;
    private final StringBuilder piece = new StringBuilder();
    private boolean prefixed;
    private boolean padded;
    private long length;
    private @Nullable String flaw;

    /** Keeps so many bytes, and only counts any more. */
    Payload(boolean base64, int room) {
        this.base64 = base64;
        bytes = new byte[room];
    }

    void add(char character) {
        piece.append(character);
        if (!base64 && !prefixed && piece.length() == 2 && piece.toString().equalsIgnoreCase("0x")) {
            prefixed = true;
            piece.setLength(0);
        } else if (piece.length() == PIECE) {
            decode();
        }
    }

    private void decode() {
        String text = piece.toString();
        piece.setLength(0);
        if (flaw != null || text.isEmpty()) {
            return;
        }
        if (padded || !(base64 || prefixed)) {
            flaw = base64 ? "base64" : "0x followed by bytes";
            return;
        }
        try {
            byte[] decoded =
                    base64 ? Base64.getDecoder().decode(text) : HexFormat.of().parseHex(text);
            if (length + decoded.length <= bytes.length) {
                System.arraycopy(decoded, 0, bytes, (int) length, decoded.length);
            }
            length += decoded.length;
            padded = text.endsWith("=");
        } catch (IllegalArgumentException e) {
            flaw = base64 ? "base64" : "two hexadecimal digits for each byte";
        }
    }

    /** How many bytes were given. */
    long length() throws BadRequest {
        decode();
        if (flaw != null || length == 0) {
            throw new BadRequest(flaw == null ? "the data has no bytes" : "the data is not " + flaw);
        }
        return length;
    }

    /** All of the room, with zeros after what was given. */
    byte[] bytes() {
        return bytes;
    }
}
