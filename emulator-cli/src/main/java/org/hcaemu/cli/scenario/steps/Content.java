package org.hcaemu.cli.scenario.steps;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.jspecify.annotations.Nullable;

/** Bytes that a step writes or expects: a text, hexadecimal, a number, a frame, a fill or a pattern. */
final class Content {
    /** For signatures. */
    static final String KEYS = "text hex be32 be64 le64 frame fill pattern";

    static final String HIDDEN = "'mask' hides every bit";

    private static final int CHUNK = 64 << 10;
    private static final int SHOWN_BYTES = 16;
    private static final long UNSIZED = -1;

    /** Produces the bytes from a position on. */
    private interface Source {
        void fill(long position, byte[] chunk);
    }

    private final long length;
    private final Source source;
    private final boolean isText;

    private Content(long length, Source source, boolean isText) {
        this.length = length;
        this.source = source;
        this.isText = isText;
    }

    /** The content that the keys give, if they give any. */
    static @Nullable Content of(Keys keys, Scope scope) {
        String key = keys.atMostOne(KEYS.split(" "));
        return switch (key) {
            case "" -> null;
            case "text" -> literal(keys.get(key).text().getBytes(StandardCharsets.UTF_8), true);
            case "hex" -> literal(Quantities.hex(keys.get(key)), false);
            case "be32" -> number(scope.value(keys, key, 0, 0xffff_ffffL), Integer.BYTES, true);
            case "be64", "le64" -> number(scope.value(keys, key, 0, -1), Long.BYTES, key.equals("be64"));
            case "frame" -> {
                FrameRecipe frame = new FrameRecipe(keys.get(key), scope);
                yield new Content(
                        frame.length(),
                        (position, chunk) -> System.arraycopy(frame.bytes(), (int) position, chunk, 0, chunk.length),
                        false);
            }
            case "fill" -> {
                LongSupplier value = scope.value(keys, key, 0, 0xff);
                yield new Content(UNSIZED, (position, chunk) -> Arrays.fill(chunk, (byte) value.getAsLong()), false);
            }
            default -> {
                LongSupplier seed = scope.value(keys, key, 0, -1);
                yield new Content(UNSIZED, (position, chunk) -> pattern(seed.getAsLong(), position, chunk), false);
            }
        };
    }

    private static Content literal(byte[] bytes, boolean isText) {
        Source source = (position, chunk) -> System.arraycopy(bytes, (int) position, chunk, 0, chunk.length);
        return new Content(bytes.length, source, isText);
    }

    private static Content number(LongSupplier value, int size, boolean bigEndian) {
        Source source = (position, chunk) -> {
            long number = value.getAsLong();
            for (int i = 0; i < size; i++) {
                chunk[bigEndian ? size - 1 - i : i] = (byte) (number >>> (i * Byte.SIZE));
            }
        };
        return new Content(size, source, false);
    }

    /** The outputs of SplitMix64, high byte first. Scenarios may spell these bytes out, so they never change. */
    private static void pattern(long seed, long position, byte[] chunk) {
        long word = 0;
        for (int i = 0; i < chunk.length; i++) {
            if (i % Long.BYTES == 0) {
                word = seed + ((position + i) / Long.BYTES + 1) * 0x9e3779b97f4a7c15L;
                word = (word ^ word >>> 30) * 0xbf58476d1ce4e5b9L;
                word = (word ^ word >>> 27) * 0x94d049bb133111ebL;
                word ^= word >>> 31;
            }
            word = Long.rotateLeft(word, Byte.SIZE);
            chunk[i] = (byte) word;
        }
    }

    /** Whether it has a length of its own. A fill and a pattern are as long as they are told to be. */
    boolean isSized() {
        return length != UNSIZED;
    }

    long lengthOr(long wanted) {
        return isSized() ? length : wanted;
    }

    /** The key {@code mask} of a step that expects this content, which must leave something to compare. */
    byte[] mask(Keys keys) {
        if (length == 0) {
            String key = keys.exactlyOne(KEYS.split(" "));
            throw Expectations.refusal(keys.get(key), "'" + key + "' is empty");
        }
        byte[] mask = keys.has("mask") ? Quantities.hex(keys.get("mask")) : new byte[0];
        if (isSized() && hidesAll(mask, length)) {
            throw Expectations.refusal(keys.get("mask"), HIDDEN);
        }
        return mask;
    }

    /** Whether a mask leaves no bit of so many bytes. */
    static boolean hidesAll(byte[] mask, long count) {
        return count <= mask.length && IntStream.range(0, (int) count).allMatch(i -> mask[i] == 0);
    }

    void writeTo(Site site, long offset, long count) {
        for (long done = 0; done < count; done += CHUNK) {
            site.write(offset + done, chunk(done, count));
        }
    }

    byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        source.fill(0, bytes);
        return bytes;
    }

    /** Fails the step at the first byte that differs in a bit of the mask. Past the mask's end all bits count. */
    void expectIn(Site site, long offset, long count, byte[] mask, String what) {
        for (long done = 0; done < count; done += CHUNK) {
            byte[] expected = chunk(done, count);
            byte[] actual = new byte[expected.length];
            site.read(offset + done, actual);
            for (int i = 0; i < actual.length; i++) {
                int bits = done + i < mask.length ? mask[(int) done + i] : -1;
                if (((actual[i] ^ expected[i]) & bits) != 0) {
                    throw new StepFailure(what + " differs from byte " + (offset + done + i) + " on: found "
                            + excerpt(actual, i) + ", expected " + excerpt(expected, i));
                }
            }
        }
    }

    private byte[] chunk(long position, long count) {
        byte[] chunk = new byte[(int) Math.min(CHUNK, count - position)];
        source.fill(position, chunk);
        return chunk;
    }

    private String excerpt(byte[] bytes, int from) {
        int count = Math.min(SHOWN_BYTES, bytes.length - from);
        String hex = HexFormat.of().formatHex(bytes, from, from + count);
        return isText ? hex + " " + YamlNode.quote(new String(bytes, from, count, StandardCharsets.UTF_8)) : hex;
    }
}
