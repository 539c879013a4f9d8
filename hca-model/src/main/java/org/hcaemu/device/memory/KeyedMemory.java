package org.hcaemu.device.memory;

import java.util.Objects;
import java.util.function.IntFunction;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;

/** Host memory as keys show it. Data moves through the {@link DmaTransfer}s that it makes. */
public final class KeyedMemory {
    private static final DirectBuffer NO_WQE = new UnsafeBuffer(0L, 0);

    final Signer signer;
    private final Engine engine;
    private final Mkeys keys;
    private final Translator translator;
    private @Nullable Absence absence;

    public KeyedMemory(Engine engine, Mkeys keys) {
        this.engine = engine;
        this.keys = keys;
        translator = new Translator(keys);
        signer = new Signer(engine, translator);
    }

    /** Says how to find the QP of a send queue, which is told of its WQEs' signature errors. */
    public void findSendersWith(IntFunction<@Nullable SignatureReports> senders) {
        signer.senders = senders;
    }

    /** A cursor for messages that lie in host memory alone. */
    public DmaTransfer newTransfer() {
        return newTransfer(NO_WQE);
    }

    /** A cursor for messages whose inline pieces lie in this copy of a WQE. */
    public DmaTransfer newTransfer(DirectBuffer wqe) {
        return new DmaTransfer(engine, translator, this, wqe);
    }

    /** Where a transfer has just ended {@link DmaTransfer.End#ABSENT}. */
    public Absence absence() {
        return Objects.requireNonNull(absence);
    }

    void note(Absence met) {
        absence = met;
    }

    /** Tells the trace of the {@link #absence}, as of a refusal: this user can't wait after all. */
    public void refuseAbsence(KeyUser user) {
        Absence met = absence();
        report(user, met.right(), met.key(), met.address(), met.length(), Obstacle.ABSENT_PAGE);
    }

    /** Tells the trace of an access that was stopped. */
    void report(KeyUser user, Right right, int key, long address, long length, Obstacle obstacle) {
        if (engine.trace().wants(Topic.FAULT)) {
            Mkey mkey = keys.find(key);
            Bytes context =
                    mkey == null ? Bytes.copyOf(new byte[0]) : Bytes.copyOf(mkey.context.buffer(), 0, MkeyContext.SIZE);
            int swappedKey = Integer.reverseBytes(key);
            Mkey swapped = keys.find(swappedKey);
            boolean exists = swappedKey != key && swapped != null && swapped.variant == MemoryKey.variantIn(swappedKey);
            engine.trace()
                    .emit(new KeyRefused(
                            user.kind(),
                            user.number(),
                            user.pd(),
                            key,
                            address,
                            length,
                            right.traced,
                            obstacle.traced,
                            context,
                            exists));
        }
    }
}
