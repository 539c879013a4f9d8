package org.hcaemu.cli.scenario.yaml;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import java.util.StringTokenizer;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.io.Numbers;
import org.hcaemu.prm.wire.EthernetHeader;

/** Reads numbers, sizes, durations, rates, probabilities and bytes as people write them. */
public final class Quantities {
    /** About 31 years, so that a sum of durations is far from overflowing. */
    public static final long MAX_DURATION = 1_000_000_000_000_000_000L;

    private static final int MAX_DIGITS = 80;
    private static final int MAC_BYTES = 6;
    private static final long THOUSAND = 1_000;
    private static final long MILLION = 1_000_000;
    private static final long BILLION = 1_000_000_000;

    private Quantities() {}

    /** An unsigned 64-bit number: decimal, {@code 0x} or {@code 0b}, or a size such as {@code 4KiB}. */
    public static long number(YamlNode node) {
        String text = compact(node);
        if (text.startsWith("0x") || (text.startsWith("0b") && text.length() > 2)) {
            return Numbers.parse(text).orElseThrow(() -> expected(node, "a number of at most 64 bits"));
        }
        String what = "a number such as 64, 0x40 or 4KiB";
        int shift =
                switch (unitOf(text)) {
                    case "", "b", "byte", "bytes" -> 0;
                    case "k", "kb", "ki", "kib" -> 10;
                    case "m", "mb", "mi", "mib" -> 20;
                    case "g", "gb", "gi", "gib" -> 30;
                    default -> throw expected(node, what);
                };
        return scaled(node, text, 1L << shift, what);
    }

    public static long number(YamlNode node, long min, long max) {
        long value = number(node);
        if (!isWithin(value, min, max)) {
            throw node.error(outOfRange(value, min, max));
        }
        return value;
    }

    /** Compares without sign, so a {@code max} of -1 allows everything. */
    public static boolean isWithin(long value, long min, long max) {
        return Long.compareUnsigned(value, min) >= 0 && Long.compareUnsigned(value, max) <= 0;
    }

    public static String outOfRange(long value, long min, long max) {
        return Long.toUnsignedString(value) + " is out of range: use " + min + " to " + Long.toUnsignedString(max);
    }

    /** Nanoseconds. */
    public static long duration(YamlNode node) {
        String text = compact(node);
        String what = "a duration with its unit (ns, us, ms, s, min), such as 10us";
        long unit =
                switch (unitOf(text)) {
                    case "ns" -> 1;
                    case "us", "\u00b5s", "\u03bcs" -> THOUSAND;
                    case "ms" -> MILLION;
                    case "s", "sec" -> BILLION;
                    case "min" -> 60 * BILLION;
                    default -> 0;
                };
        if (unit == 0 && !text.equals("0")) {
            throw expected(node, what);
        }
        long nanos = scaled(node, text, unit, what);
        if (!isWithin(nanos, 0, MAX_DURATION)) {
            throw node.error("a duration is at most " + MAX_DURATION / BILLION + "s");
        }
        return nanos;
    }

    /** Bits a second. */
    public static long rate(YamlNode node) {
        String text = compact(node);
        String what = "a rate in bits a second, such as 25Gb/s";
        String unit = unitOf(text).replace("bit/s", "bps").replace("b/s", "bps");
        if (node.text().strip().endsWith("B/s")
                && !node.text().equals(node.text().toUpperCase(Locale.ROOT))) {
            throw expected(node, what);
        }
        long scale =
                switch (unit) {
                    case "bps" -> 1;
                    case "kbps" -> THOUSAND;
                    case "mbps" -> MILLION;
                    case "gbps" -> BILLION;
                    default -> throw expected(node, what);
                };
        long rate = scaled(node, text, scale, what);
        if (rate <= 0) {
            throw expected(node, what);
        }
        return rate;
    }

    /** From 0 to 1, written as a fraction or a percentage. */
    public static double probability(YamlNode node) {
        String text = compact(node);
        String what = "a probability such as 5% or 0.05";
        boolean percent = unitOf(text).equals("%");
        double value = decimal(node, text, what).doubleValue() / (percent ? 100 : 1);
        if (value > 1 || !(percent || unitOf(text).isEmpty())) {
            throw expected(node, what);
        }
        return value;
    }

    /** Bytes in memory order, with or without {@code 0x}, and grouped at will. */
    public static byte[] hex(YamlNode node) {
        StringBuilder digits = new StringBuilder();
        StringTokenizer groups = new StringTokenizer(node.text().toLowerCase(Locale.ROOT), " \t\n\u00a0_:,");
        while (groups.hasMoreTokens()) {
            String group = groups.nextToken();
            if (group.length() % 2 != 0) {
                throw node.error("a byte takes two hexadecimal digits, unlike in " + YamlNode.quote(group));
            }
            digits.append(group, group.startsWith("0x") ? 2 : 0, group.length());
        }
        try {
            return HexFormat.of().parseHex(digits);
        } catch (IllegalArgumentException e) {
            throw expected(node, "hexadecimal bytes such as \"0a0b0c0d\"");
        }
    }

    /** A MAC address, as six bytes with or without colons or hyphens. */
    public static long mac(YamlNode node) {
        byte[] bytes = hex(YamlNode.scalar(node.place(), node.text().replace('-', ':')));
        if (bytes.length != MAC_BYTES) {
            throw expected(node, "a MAC address such as 02:00:00:00:00:01");
        }
        return new BigInteger(1, bytes).longValue();
    }

    /** A MAC address that an adapter can have as its own. */
    public static long unicastMac(YamlNode node) {
        long mac = mac(node);
        if (mac == 0 || new EthernetHeader().allocate().dmac(mac).group()) {
            throw node.error(YamlNode.quote(node.text()) + " is not a unicast address such as 02:00:00:00:00:01");
        }
        return mac;
    }

    private static String compact(YamlNode node) {
        String text = node.text().strip().toLowerCase(Locale.ROOT).replace("_", "");
        int end = digitsEnd(text);
        return text.substring(0, end)
                + text.substring(end).replace('\u00a0', ' ').strip();
    }

    private static int digitsEnd(String text) {
        int end = 0;
        while (end < text.length() && "0123456789.".indexOf(text.charAt(end)) >= 0) {
            end++;
        }
        return end;
    }

    private static String unitOf(String text) {
        return text.substring(digitsEnd(text));
    }

    private static BigDecimal decimal(YamlNode node, String text, String what) {
        if (digitsEnd(text) > MAX_DIGITS) {
            throw expected(node, what);
        }
        try {
            return new BigDecimal(text.substring(0, digitsEnd(text)));
        } catch (NumberFormatException e) {
            throw expected(node, what);
        }
    }

    private static long scaled(YamlNode node, String text, long unit, String what) {
        try {
            BigInteger value =
                    decimal(node, text, what).multiply(BigDecimal.valueOf(unit)).toBigIntegerExact();
            if (value.bitLength() > Long.SIZE) {
                throw expected(node, "a number of at most 64 bits");
            }
            return value.longValue();
        } catch (ArithmeticException fraction) {
            throw node.error(YamlNode.quote(node.text()) + " is not a whole number");
        }
    }

    private static BadInput expected(YamlNode node, String what) {
        return node.error("expected " + what + ", but found " + YamlNode.quote(node.text()));
    }
}
