package org.hcaemu.host.authorization;

import java.nio.file.Path;
import org.hcaemu.host.Checks;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.verbs.RdmaDevice;
import org.jspecify.annotations.Nullable;

/** How a process uses authorization keys. The setters chain. */
public final class AuthorizationOptions {
    CachePolicy policy = CachePolicy.internal();
    KeyLimits limits = KeyLimits.DEFAULT;
    int rank;
    int ranks = 1;
    private @Nullable Path folder;
    private @Nullable String name;

    public AuthorizationOptions() {}

    /** The policy of each tag's two caches; by default the internal one. */
    public AuthorizationOptions cache(CachePolicy cachePolicy) {
        policy = cachePolicy;
        return this;
    }

    public AuthorizationOptions limits(KeyLimits keyLimits) {
        limits = keyLimits;
        return this;
    }

    /** This process's place among those of its node. Each owns an equal share of the user keys. */
    public AuthorizationOptions rank(int ownRank, int ranksOnNode) {
        ranks = Checks.within("the number of ranks", ranksOnNode, 1, KeyLimits.MAX_KEYS);
        rank = Checks.within("the rank", ownRank, 0, ranksOnNode - 1);
        return this;
    }

    /** The folder of a key file that other processes can find. With neither folder nor name, the device has its own. */
    public AuthorizationOptions keyFolder(Path path) {
        folder = path;
        return this;
    }

    /** The name of such a file; by default {@code hcaemu-keys-}, the user's name and the adapter's MAC address. */
    public AuthorizationOptions keyFileName(String fileName) {
        name = fileName;
        return this;
    }

    Path keyFile(RdmaDevice device) {
        if (folder == null && name == null) {
            return device.privateFile();
        }
        Path place = folder != null ? folder : Path.of(System.getProperty("java.io.tmpdir"));
        String user = System.getProperty("user.name", "").replaceAll("\\W", "_");
        return place.resolve(name != null ? name : "hcaemu-keys-%s-%012x".formatted(user, device.mac()));
    }
}
