package org.hcaemu.host.verbs;

import org.hcaemu.prm.qp.AllocQCounterIn;
import org.hcaemu.prm.qp.AllocQCounterOut;
import org.hcaemu.prm.qp.DeallocQCounterIn;
import org.hcaemu.prm.qp.QueryQCounterIn;
import org.hcaemu.prm.qp.QueryQCounterOut;

/** Q counters: the transport's counts for the QPs that name this set, which Linux shows as {@code hw_counters}. */
public final class CounterSet extends VerbsObject {
    private final int number;

    CounterSet(VerbsScope scope) {
        super(scope);
        AllocQCounterIn in = new AllocQCounterIn().allocate().opcode(AllocQCounterIn.OPCODE);
        number = commands().execute(in, new AllocQCounterOut()).counterSetId();
        opened();
    }

    public int number() {
        return number;
    }

    public QueryQCounterOut query() {
        return query(false);
    }

    public QueryQCounterOut queryAndClear() {
        return query(true);
    }

    @Override
    public String toString() {
        return named("counter set", number);
    }

    @Override
    void destroy() {
        commands()
                .execute(new DeallocQCounterIn()
                        .allocate()
                        .opcode(DeallocQCounterIn.OPCODE)
                        .counterSetId(number));
    }

    private QueryQCounterOut query(boolean clear) {
        requireOpen();
        QueryQCounterIn in =
                new QueryQCounterIn().allocate().opcode(QueryQCounterIn.OPCODE).counterSetId(number);
        return commands().execute(in.clearField(clear), new QueryQCounterOut());
    }
}
