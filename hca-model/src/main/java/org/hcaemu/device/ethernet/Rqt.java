package org.hcaemu.device.ethernet;

import java.util.List;
import org.hcaemu.device.command.DeviceObject;

/** An indirection table of RQs. */
final class Rqt extends DeviceObject {
    final int maxSize;
    private List<Rq> queues = List.of();

    Rqt(int maxSize) {
        this.maxSize = maxSize;
    }

    List<Rq> queues() {
        return queues;
    }

    void queues(List<Rq> replacement) {
        replacement.forEach(Rq::retain);
        queues.forEach(Rq::release);
        queues = replacement;
    }

    Rq choose(int hash) {
        return queues.get(hash & (queues.size() - 1));
    }
}
