package org.hcaemu.host.registration;

import org.hcaemu.host.Checks;
import org.hcaemu.trace.Trace;

/** Makes the caches of a PD. Implement it to supply your own. */
@FunctionalInterface
public interface CachePolicy {
    /** The unused entries that the default policy keeps in each cache. */
    int DEFAULT_UNUSED_LIMIT = 128;

    /** Makes one cache, which may report to {@code trace}. */
    RegistrationCache create(RegistrationCache.Registrar registrar, Trace trace);

    /** The internal cache with the default limit. */
    static CachePolicy internal() {
        return internal(DEFAULT_UNUSED_LIMIT);
    }

    /** The internal cache: up to this many unused entries stay, and the least recently used leaves first. */
    static CachePolicy internal(int unusedLimit) {
        Checks.within("unusedLimit", unusedLimit, 0, Integer.MAX_VALUE);
        return (registrar, trace) -> new LruRegistrationCache(registrar, trace, unusedLimit);
    }

    /** No cache: each registration is a CREATE_MKEY, and each release a DESTROY_MKEY. */
    static CachePolicy none() {
        return UncachedRegistrations::new;
    }
}
