package org.hcaemu.host.verbs;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.prm.command.HcaVportContext;
import org.hcaemu.prm.command.QueryHcaVportContextIn;
import org.hcaemu.prm.command.QueryHcaVportContextOut;
import org.hcaemu.prm.command.QueryHcaVportGidIn;
import org.hcaemu.prm.command.QueryHcaVportGidOut;
import org.hcaemu.prm.command.QueryHcaVportPkeyIn;
import org.hcaemu.prm.command.QueryHcaVportPkeyOut;
import org.hcaemu.prm.wire.PortState;

/** An InfiniBand port, as its subnet manager has set it up. Each call asks the adapter. */
public final class InfinibandPort {
    private final Driver driver;

    InfinibandPort(Driver driver) {
        this.driver = driver;
    }

    /** Its address, or 0 until a manager has given it one. */
    public int lid() {
        return query().lid();
    }

    public boolean isActive() {
        return query().portState() == PortState.ACTIVE;
    }

    /** Lets the world run until the port is active, for at most {@link RdmaDevice#DEFAULT_TIMEOUT}. */
    public void awaitActive() {
        driver.interrupts()
                .await(this::isActive, RdmaDevice.DEFAULT_TIMEOUT.toNanos(), "active port", this::whyInactive);
    }

    private String whyInactive() {
        return "it is " + PortState.nameOf(query().portState()) + ", and no subnet manager has reached it";
    }

    /** An entry of its partition table, or 0 if that is empty. */
    public int pkey(int index) {
        QueryHcaVportPkeyIn in = new QueryHcaVportPkeyIn()
                .allocate()
                .opcode(QueryHcaVportPkeyIn.OPCODE)
                .pkeyIndex(index);
        return driver.commands()
                .execute(in, CommandChannel.withTail(new QueryHcaVportPkeyOut(), Integer.BYTES))
                .pkey(0);
    }

    /** Reads its context, which has the counters of violations too. */
    public HcaVportContext query() {
        QueryHcaVportContextIn in = new QueryHcaVportContextIn().allocate().opcode(QueryHcaVportContextIn.OPCODE);
        return driver.commands().execute(in, new QueryHcaVportContextOut()).hcaVportContext();
    }

    Gid gid() {
        QueryHcaVportGidIn in = new QueryHcaVportGidIn().allocate().opcode(QueryHcaVportGidIn.OPCODE);
        DirectBuffer out = driver.commands()
                .execute(in, CommandChannel.withTail(new QueryHcaVportGidOut(), 2 * Long.BYTES))
                .buffer();
        return new Gid(
                out.getLong(QueryHcaVportGidOut.GID_OFFSET, ByteOrder.BIG_ENDIAN),
                out.getLong(QueryHcaVportGidOut.GID_OFFSET + Long.BYTES, ByteOrder.BIG_ENDIAN));
    }
}
