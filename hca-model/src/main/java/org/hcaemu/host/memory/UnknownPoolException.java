package org.hcaemu.host.memory;

import java.util.List;
import org.hcaemu.host.HostException;

/** No pool of queue memory has this number. */
public final class UnknownPoolException extends HostException {
    UnknownPoolException(int number, List<Integer> pools) {
        super("there is no pool " + number + "; the pools are " + pools);
    }
}
