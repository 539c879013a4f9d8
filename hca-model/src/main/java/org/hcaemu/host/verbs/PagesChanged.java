package org.hcaemu.host.verbs;

import java.util.Locale;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** The bundled driver gives pages of 4 KiB to a paged region's key, or has taken them away. */
public record PagesChanged(Change change, int key, long address, long pages) implements Event {
    /** What happens to the pages. */
    public enum Change {
        MAPPED_FOR_READING,
        MAPPED,
        UNMAPPED
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public String summary() {
        return String.format(
                Locale.ROOT,
                "the driver %s %d %s at 0x%x of key 0x%x%s",
                change == Change.UNMAPPED ? "has unmapped" : "maps",
                pages,
                pages == 1 ? "page" : "pages",
                address,
                key,
                change == Change.MAPPED_FOR_READING ? " for reading" : "");
    }
}
