package org.hcaemu.device.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.PageList;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.WideAccessMode;
import org.jspecify.annotations.Nullable;

/** A memory key: its context, and its translations as the driver wrote them. */
final class Mkey extends DeviceObject {
    static final int ANY_QP = Wrapping.to24(-1);
    static final int OCTWORD = 16;

    private static final byte[] NO_BYTES = {};
    private static final VarHandle QWORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    final MkeyContext context = new MkeyContext().allocate();

    /** Grows as UMRs fill it, so that a large free key costs little. */
    final UnsafeBuffer translations = new UnsafeBuffer(NO_BYTES);

    /** How many MTTs the translations have room for. */
    int mtts;

    DeviceObject protectionDomain;

    /** The memory of a key that was made from a UMEM, in place of translations. */
    @Nullable
    PageList umemPages;

    boolean inReadOnlyUmem;

    /** The device memory that a key lies in, in place of translations, and how far into it the key starts. */
    DeviceMemory.@Nullable Block onCard;

    int onCardOffset;

    /** What the last BSF said, if it gave any field. */
    @Nullable
    SignatureFormat format;

    /** A CQE has told of a signature error since the last UMR. */
    boolean toldOfError;

    /** The low bit of the count. */
    private int signatureErrors;

    // What each access needs of the context, decoded whenever that changes.
    int variant;
    int pd;
    int qpn;
    int mode;
    int pageShift;
    boolean free;
    boolean unbounded;
    long start;
    long length;

    /** The format, if it is enabled. The length then counts the bytes on the wire. */
    @Nullable
    SignatureFormat signature;

    /** A bit for each {@link Right} that is allowed. */
    private int rights;

    private @Nullable KlmList klms;

    Mkey(MkeyContext from, DeviceObject protectionDomain) {
        this.protectionDomain = protectionDomain;
        context.copy(from);
        contextChanged();
    }

    void contextChanged() {

        variant = context.mkey7_0();
        pd = context.pd();
        qpn = context.qpn();
        mode = context.accessMode4_2() << 2 | context.accessMode1_0();
        pageShift = context.logPageSize();
        free = context.free();
        unbounded = context.length64();
        start = mode == WideAccessMode.MEMIC ? 0 : context.startAddr();
        // A range ends with the address space at the latest.
        length = start == 0 || atMost(context.len(), -start) ? context.len() : -start;
        signature = context.bsfEn() ? format : null;
        if (signature != null) {
            unbounded = false;
            length = signature.wireLength(length);
        }
        rights = bit(Right.LOCAL_READ, context.lr())
                | bit(Right.LOCAL_WRITE, context.lw())
                | bit(Right.REMOTE_READ, context.rr())
                | bit(Right.REMOTE_WRITE, context.rw())
                | bit(Right.REMOTE_ATOMIC, context.a());
    }

    /** An error is counted, and gets a CQE, only if the driver expects the count that it makes. */
    boolean countsSignatureError() {
        if (context.expectedSigerrCount() == signatureErrors) {
            return false;
        }
        signatureErrors ^= 1;
        toldOfError = true;
        return true;
    }

    boolean allows(Right right) {
        return (rights & right.bit) != 0;
    }

    private static int bit(Right right, boolean set) {
        return set ? right.bit : 0;
    }

    boolean covers(long address, long bytes) {
        long offset = address - start;
        return unbounded || (atMost(offset, length) && atMost(bytes, length - offset));
    }

    /** Unsigned. On Java 17, {@link Long#compareUnsigned} takes several times as long. */
    static boolean atMost(long a, long b) {
        return (a ^ Long.MIN_VALUE) <= (b ^ Long.MIN_VALUE);
    }

    /** Makes room for translations up to this many bytes. False if context memory has run out. */
    boolean growTranslations(int bytes, Inventory inventory) {
        int more = bytes - translations.capacity();
        if (more > 0) {
            if (!inventory.charge(this, (long) more * costPerByte())) {
                return false;
            }
            translations.wrap(Arrays.copyOf(translations.byteArray(), bytes));
            mtts = bytes / Mtt.SIZE;
        }
        if (klms != null) {
            klms.changed();
        }
        return true;
    }

    /** A list of KLMs also has its index. */
    int costPerByte() {
        return mode == MkeyAccessMode.KLMS ? 2 : 1;
    }

    /** The index of a key whose translations are KLMs. */
    KlmList klms() {
        if (klms == null) {
            klms = new KlmList(translations);
        }
        return klms;
    }

    /** One of the MTTs, whole. */
    long mtt(int index) {
        return (long) QWORDS.get(translations.byteArray(), index * Mtt.SIZE);
    }

    /** Gives every MTT both rights. */
    void makePresent() {
        Mtt mtt = new Mtt();
        for (int i = 0; i < mtts; i++) {
            mtt.wrap(translations, i * Mtt.SIZE).rdEn(true).wrEn(true);
        }
    }

    /** An MTT's {@code page} lacks the address's low byte, whose place holds flags. */
    static long addressOf(long page) {
        return page << Byte.SIZE;
    }
}
