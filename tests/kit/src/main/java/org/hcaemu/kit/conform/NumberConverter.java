package org.hcaemu.kit.conform;

import java.util.Locale;
import picocli.CommandLine;

/** Reads an option's number: decimal or hexadecimal, with or without underscores. */
public final class NumberConverter implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
        String digits = text.replace("_", "").toLowerCase(Locale.ROOT);
        try {
            return digits.startsWith("0x") ? Long.parseUnsignedLong(digits.substring(2), 16) : Long.parseLong(digits);
        } catch (NumberFormatException e) {
            throw new CommandLine.TypeConversionException("'" + text + "' is not a whole number of 64 bits");
        }
    }
}
