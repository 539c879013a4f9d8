package org.hcaemu.kit.conform;

import org.hcaemu.io.Numbers;
import picocli.CommandLine;

/** Reads an option's number, which may be a negative seed. */
public final class NumberConverter implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
        boolean negative = text.startsWith("-");
        long value = Numbers.parse(negative ? text.substring(1) : text)
                .orElseThrow(() ->
                        new CommandLine.TypeConversionException("'" + text + "' is not a whole number of 64 bits"));
        return negative ? -value : value;
    }
}
