package org.hcaemu.trace;

/** The result of the checks on an access through a memory key. */
public enum KeyFault {
    NONE("all checks passed"),
    UNKNOWN_KEY("no key has this index"),
    STALE_VARIANT("the key's variant byte has changed"),
    FREE("the key is free"),
    OTHER_PD("the key belongs to another protection domain"),
    OTHER_QP("the key is bound to another QP"),
    MISSING_RIGHT("the key lacks this right"),
    BOUNDS("the range is outside the key's"),
    NO_TRANSLATION("the key has no translation for this address"),
    ABSENT_PAGE("the page is absent, and this kind of queue can't wait for a page fault"),
    TOO_DEEP("indirect keys nest too deeply"),
    UNMAPPED("the memory is not mapped for DMA"),
    READ_ONLY_UMEM("the key's UMEM was registered without the right to write"),
    SIGNATURE("a signature key serves no atomic or Ethernet queue, awaits no page, and can't lie within another");

    private final String description;

    KeyFault(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
