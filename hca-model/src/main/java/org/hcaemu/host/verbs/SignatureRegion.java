package org.hcaemu.host.verbs;

import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.CreatePsvIn;
import org.hcaemu.prm.mkey.CreatePsvOut;
import org.hcaemu.prm.mkey.DestroyPsvIn;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.RepeatBlock;
import org.hcaemu.prm.mkey.RepeatEntry;
import org.hcaemu.prm.mkey.SetPsvSegment;
import org.hcaemu.prm.mkey.SignatureDomain;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.jspecify.annotations.Nullable;

/**
 * A key that adds, checks and removes a field after each block of its data, once {@link WorkQueues#configure} has
 * given it memory and formats. Its addresses start at 0 and, like its length, count the bytes on the wire.
 */
public final class SignatureRegion extends Region {
    private static final int OCTWORDS = Bsf.SIZE / PageLists.OCTOWORD;
    private static final int FORMAT = UmrRequests.TRANSLATIONS + SqProducer.WQEBB;
    private static final int UMR_SIZE = FORMAT + Bsf.SIZE;
    private static final int SET_PSV_SIZE = ControlSegment.SIZE + SetPsvSegment.SIZE;
    private static final int REPEATED_KEY = 0x400;

    private final int memoryPsv;
    private final int wirePsv;
    private List<IndirectRegion.Part> parts = List.of();
    private @Nullable BlockFormat memory;
    private @Nullable BlockFormat wire;
    private @Nullable SignatureError error;
    private int errors;

    private SignatureRegion(ProtectionDomain domain, int memoryPsv, int wirePsv) {
        super(domain, freeKey(MkeyAccessMode.KLMS, SqProducer.WQEBB), key -> key.bsfEn(true)
                .bsfOctwordSize(OCTWORDS));
        this.memoryPsv = memoryPsv;
        this.wirePsv = wirePsv;
    }

    static SignatureRegion create(ProtectionDomain domain, Rollback rollback) {
        domain.requireOpen();
        CommandChannel commands = domain.commands();
        CreatePsvOut psvs = commands.execute(
                new CreatePsvIn()
                        .allocate()
                        .opcode(CreatePsvIn.OPCODE)
                        .numPsv(2)
                        .pd(domain.number()),
                new CreatePsvOut());
        int first = psvs.psv0Index();
        int second = psvs.psv1Index();
        rollback.add(() -> destroyPsvs(commands, first, second));
        return new SignatureRegion(domain, first, second);
    }

    /**
     * Takes the error that has been found since the last call, if any. Its CQE gives no completion, but must have been
     * polled past: from the send CQ for this host's request, and from the receive CQ for a peer's. The device reports
     * only the first error after each {@link WorkQueues#configure}.
     */
    public @Nullable SignatureError check() {
        SignatureError taken = error;
        error = null;
        return taken;
    }

    void onError(SignatureErrorCqe cqe) {
        errors++;
        BlockFormat format = cqe.domain() == SignatureDomain.WIRE ? wire : memory;
        if (error == null) {
            // A region that was configured again before this was polled may have lost the format.
            BlockFormat known = format != null ? format : new BlockFormat(BlockFormat.Type.T10DIF, 512);
            error = SignatureError.of(
                    cqe, known.size + known.fieldSize(), known.isDif() ? Short.SIZE : known.fieldSize() * Byte.SIZE);
        }
    }

    /** Enqueues a UMR and a SET_PSV for one side, and starts the SET_PSV of the other. */
    SendRequest configure(SendRequest request, IndirectRegion.Part part, SignatureOptions options) {
        long data = options.dataIn(part.length());
        List<IndirectRegion.Part> used = options.fields == null ? List.of(part) : List.of(part, options.fields);
        used.forEach(each -> each.region().requireUsableIn(scope));
        if (used.stream().anyMatch(each -> each.region() instanceof SignatureRegion)) {
            throw new IllegalArgumentException("a signature region can't lie within another");
        }
        request.requireRoom(UMR_SIZE + 2 * SqProducer.WQEBB);
        MutableDirectBuffer wqe = request.startUmr(lkey(), UMR_SIZE);
        UmrRequests.control(wqe)
                .inline(true)
                .xltOctowords(OCTWORDS)
                .bsfOctowords(OCTWORDS)
                .mkeyMask(UmrRequests.RANGE_AND_RIGHTS
                        | MkeyMaskBit.LR
                        | MkeyMaskBit.EN_RINVAL
                        | MkeyMaskBit.BSF_EN
                        | MkeyMaskBit.EN_SIGERR);
        MkeyContext context =
                UmrRequests.context(wqe).enRinval(true).bsfEn(true).expectedSigerrCount((errors + 1) % 2);
        renew(context, 0, SignatureOptions.withFields(data, options.wire), options.access);
        context.len(SignatureOptions.withFields(data, options.memory));
        writeLayout(wqe, part, options);
        options.writeTo(new Bsf().wrap(wqe, FORMAT), data, memoryPsv, wirePsv);
        request.enqueueSilently();

        used.forEach(each -> each.region().hold());
        letGoOfParts();
        parts = used;
        memory = options.memory;
        wire = options.wire;
        setPsv(request, memoryPsv, memory).enqueueSilently();
        return setPsv(request, wirePsv, wire);
    }

    /** Fields that lie apart are merged with their blocks by a repeated block. */
    private static void writeLayout(MutableDirectBuffer wqe, IndirectRegion.Part data, SignatureOptions options) {
        BlockFormat format = options.memory;
        if (format == null || options.fields == null) {
            data.writeTo(new Klm().wrap(wqe, UmrRequests.TRANSLATIONS));
            return;
        }
        new RepeatBlock()
                .wrap(wqe, UmrRequests.TRANSLATIONS)
                .byteCount(format.size + format.fieldSize())
                .repeatedMkey(REPEATED_KEY)
                .repeatCount(data.length() / format.size)
                .numEnt(2);
        int at = UmrRequests.TRANSLATIONS + RepeatBlock.SIZE;
        repeat(new RepeatEntry().wrap(wqe, at), data, format.size);
        repeat(new RepeatEntry().wrap(wqe, at + RepeatEntry.SIZE), options.fields, format.fieldSize());
    }

    private static void repeat(RepeatEntry entry, IndirectRegion.Part part, int bytes) {
        entry.stride(bytes)
                .byteCount(bytes)
                .memkey(part.region().lkey())
                .va(part.region().address() + part.offset());
    }

    private static SendRequest setPsv(SendRequest request, int psv, @Nullable BlockFormat format) {
        SetPsvSegment segment = new SetPsvSegment()
                .wrap(request.startKeyChange(WqeOpcode.SET_PSV, 0, SET_PSV_SIZE), ControlSegment.SIZE)
                .psvNum(psv);
        if (format != null) {
            format.writeTo(segment);
        }
        return request.done();
    }

    @Override
    void releaseMemory() {
        destroyPsvs(commands(), memoryPsv, wirePsv);
        letGoOfParts();
    }

    /** Only the device can pass bytes through the formats, so a message that it leaves in a CQE is refused. */
    @Override
    boolean writeBehind(long offset, DirectBuffer from, int index, int count) {
        return false;
    }

    private void letGoOfParts() {
        parts.forEach(part -> part.region().letGo());
    }

    private static void destroyPsvs(CommandChannel commands, int... psvs) {
        for (int psv : psvs) {
            commands.execute(
                    new DestroyPsvIn().allocate().opcode(DestroyPsvIn.OPCODE).psvn(psv));
        }
    }
}
