package org.hcaemu.exec.cm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.hcaemu.exec.os.Errno;
import org.jspecify.annotations.Nullable;

/** Which IDs have which ports, in each port space. All adapters share them, as they are one machine's. */
final class Bindings {
    private static final int FIRST_EPHEMERAL = 32768;
    private static final int EPHEMERAL = 28232;

    private final Map<Long, List<CmId>> byService = new HashMap<>();
    private final SplittableRandom random;

    Bindings(SplittableRandom random) {
        this.random = random;
    }

    /** The number by which messages name a port. */
    static long service(int portSpace, int port) {
        return (long) portSpace << Short.SIZE | port;
    }

    /** Returns the address, with a port of its own if it had none. */
    IpEndpoint bind(CmId id, IpEndpoint address) {
        IpEndpoint bound = address.port() == 0 ? address.withPort(freePort(id.portSpace)) : address;
        requireAlone(id, bound, id.reusesAddress);
        byService
                .computeIfAbsent(service(id.portSpace, bound.port()), key -> new ArrayList<>())
                .add(id);
        return bound;
    }

    /** Fails if another ID has the address, unless both may reuse it. */
    void requireAlone(CmId id, IpEndpoint address, boolean reuses) {
        for (CmId other : byService.getOrDefault(service(id.portSpace, address.port()), List.of())) {
            boolean apart = id.oneFamily && other.oneFamily && address.family() != other.source.family();
            boolean overlaps =
                    address.isAny() || other.source.isAny() || address.ip().equals(other.source.ip());
            if (!other.equals(id) && overlaps && !apart && !(reuses && other.reusesAddress)) {
                throw new Errno(Errno.EADDRINUSE, "another ID is bound to " + other.source);
            }
        }
    }

    void unbind(CmId id) {
        byService.computeIfPresent(
                service(id.portSpace, id.source.port()), (key, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
    }

    @Nullable
    CmId listener(long service, IpEndpoint destination) {
        for (CmId id : byService.getOrDefault(service, List.of())) {
            boolean family = id.source.family() == destination.family() || !id.oneFamily;
            if (id.isListening() && (id.source.isAny() ? family : id.source.ip().equals(destination.ip()))) {
                return id;
            }
        }
        return null;
    }

    private int freePort(int portSpace) {
        int start = random.nextInt(EPHEMERAL);
        for (int i = 0; i < EPHEMERAL; i++) {
            int port = FIRST_EPHEMERAL + (start + i) % EPHEMERAL;
            if (!byService.containsKey(service(portSpace, port))) {
                return port;
            }
        }
        throw new Errno(Errno.EADDRNOTAVAIL, "all ports are taken");
    }
}
