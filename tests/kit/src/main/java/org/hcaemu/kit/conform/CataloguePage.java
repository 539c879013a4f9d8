package org.hcaemu.kit.conform;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.NumberedRule;

/** Writes {@code docs/conformance.md}: an introduction, and a table for each chapter. */
public final class CataloguePage {
    private CataloguePage() {}

    public static String markdown() throws IOException {
        StringBuilder page = new StringBuilder();
        try (InputStream introduction =
                Objects.requireNonNull(CataloguePage.class.getResourceAsStream("introduction.md"))) {
            page.append(new String(introduction.readAllBytes(), StandardCharsets.UTF_8));
        }
        String current = "";
        for (NumberedRule rule : NumberedRule.catalogue()) {
            Chapter chapter = rule.chapter();
            if (!chapter.id().equals(current)) {
                current = chapter.id();
                page.append("\n### ")
                        .append(chapter.title())
                        .append("\n\n")
                        .append(
                                chapter.needs().length == 0
                                        ? ""
                                        : needs(chapter.needs()).strip() + "\n\n")
                        .append("| rule | what holds | evidence |\n| --- | --- | --- |\n");
            }
            page.append("| ")
                    .append(rule.id())
                    .append(" | ")
                    .append(rule.holds().says())
                    .append(needs(rule.holds().needs()))
                    .append(" | ")
                    .append(rule.holds().evidence())
                    .append(" |\n");
        }
        return page.toString();
    }

    private static String needs(String[] capabilities) {
        return capabilities.length == 0 ? "" : " Needs `" + String.join("`, `", capabilities) + "`.";
    }
}
