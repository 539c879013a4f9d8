package org.hcaemu.host.authorization;

import org.hcaemu.host.Checks;
import org.hcaemu.prm.service.KeyBitmap;

/** How a tag's registration keys are divided: the user's from 0, then the provider's. Together at most 4,096. */
public record KeyLimits(int user, int provider) {
    /** The most keys that a tag has. */
    public static final int MAX_KEYS = KeyBitmap.SIZE * Byte.SIZE;

    /** Half for each. */
    public static final KeyLimits DEFAULT = new KeyLimits(MAX_KEYS / 2, MAX_KEYS / 2);

    public KeyLimits {
        Checks.within("the user limit", user, 0, MAX_KEYS);
        Checks.within("the provider limit", provider, 0, MAX_KEYS - user);
    }
}
