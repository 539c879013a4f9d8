package org.hcaemu.exec.verbs;

import java.util.Arrays;
import java.util.BitSet;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.prm.ethernet.SetPpRateLimitIn;

/** A hold on an entry of the table of rates, for an SQ that DEVX makes. Equal rates share one, unless asked not to. */
final class RateObject extends UserObject {
    private static final int DEDICATED = 1;

    private final byte[] rate;
    private final boolean dedicated;
    private final int index;

    private RateObject(Request request) {
        super(request);
        Errno.refuseIf(!card.capabilities().qos(), "packet pacing on this link");
        Errno.require(context.uid() != Card.KERNEL, "packet pacing needs a context with DEVX");
        SetPpRateLimitIn in = new SetPpRateLimitIn().allocate();
        rate = Arrays.copyOf(request.bytes(Methods.DRIVER + 1), in.ctx().size());
        dedicated = Errno.within("flags", request.value(Methods.DRIVER + 2), 0, DEDICATED) == DEDICATED;
        RateObject twin = context.device.rates.stream()
                .filter(other ->
                        other.context == context && !dedicated && !other.dedicated && Arrays.equals(other.rate, rate))
                .findAny()
                .orElse(null);
        BitSet taken = card.device().driver().rateIndexes();
        index = twin != null ? twin.index : taken.nextClearBit(1);
        in.mutableBuffer().putBytes(in.ctx().offset(), rate);
        Errno.require(in.ctx().rateLimit() != 0, "the rate is 0");
        run(SetPpRateLimitIn.OPCODE, in.rateLimitIndex(index));
        taken.set(index);
        context.device.rates.add(this);
    }

    static void addTo(Methods methods) {
        methods.method(Methods.PACING, Methods.DRIVER, "mlx5dv_pp_alloc", request -> {
            RateObject held = new RateObject(request);
            request.add(Methods.DRIVER, held);
            request.put(Methods.DRIVER + 3, held.index);
        });
        methods.method(
                Methods.PACING,
                Methods.DRIVER + 1,
                "mlx5dv_pp_free",
                request -> request.context.objects.destroy(request.value(Methods.DRIVER), RateObject.class));
    }

    @Override
    void destroy() {
        if (context.device.rates.stream().filter(other -> other.index == index).count() == 1) {
            run(SetPpRateLimitIn.OPCODE, new SetPpRateLimitIn().allocate().rateLimitIndex(index));
            card.device().driver().rateIndexes().clear(index);
        }
        context.device.rates.remove(this);
    }

    @Override
    public String toString() {
        return named("rate", index);
    }
}
