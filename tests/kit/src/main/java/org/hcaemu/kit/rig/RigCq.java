package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.cq.CqArmCommand;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqResizeField;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.DestroyCqIn;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.cq.ModifyCqOpMod;
import org.hcaemu.prm.cq.ModifyCqOut;
import org.hcaemu.prm.cq.QueryCqIn;
import org.hcaemu.prm.cq.QueryCqOut;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.wqe.UarPage;
import org.jspecify.annotations.Nullable;

/** A CQ, as a driver has it. */
public final class RigCq {
    public final CqContext context = new CqContext().allocate();
    public final int number;
    public PagedArea area;
    public int consumer;

    /** The count of events that were handled, which goes into each request to arm. */
    public int sequence;

    private final Rig rig;
    private final CqDoorbellRecord record = new CqDoorbellRecord().allocate();

    RigCq(Rig rig, Consumer<CqContext> change) {
        this.rig = rig;
        change.accept(context.logCqSize(6)
                .uarPage(rig.uar)
                .cEqnOrApuElement(rig.completions.number)
                .dbrAddr(rig.doorbellRecord()));
        area = newRing(context);
        CreateCqIn in = new CreateCqIn().allocate();
        in.cqContext().copy(context);
        number = rig.firmware.run(in, area.pageList(), new CreateCqOut()).cqn();
    }

    /** A CQ that has been created, in memory that has not been filled. */
    RigCq(Rig rig, int number, CqContext created, PagedArea area) {
        this.rig = rig;
        this.number = number;
        this.area = area;
        invalidate(area, context.copy(created).logCqSize());
    }

    private void invalidate(PagedArea ring, int logSize) {
        byte[] entry = new byte[stride()];
        new Cqe()
                .wrap(new UnsafeBuffer(entry), stride() - Cqe.SIZE)
                .opcode(CqeOpcode.INVALID)
                .owner(1);
        ring.fill(entry, 1 << logSize);
    }

    /** Makes a ring of invalid entries for a context, and puts its page size and offset there. */
    public PagedArea newRing(CqContext wanted) {
        PagedArea ring = rig.ring(stride() << wanted.logCqSize());
        invalidate(ring, wanted.logCqSize());
        wanted.logPageSize(ring.logPage).pageOffset(ring.pageOffset());
        return ring;
    }

    public int entries() {
        return 1 << context.logCqSize();
    }

    public int stride() {
        return context.cqeSz() == CqeSize.BYTES_64 ? Cqe.SIZE : Cqe128.SIZE;
    }

    /** The CQE at a counter, whoever owns it. Its buffer is the whole entry. */
    public Cqe entry(int counter) {
        return new Cqe()
                .wrap(new UnsafeBuffer(area.read(counter % entries() * stride(), stride())), stride() - Cqe.SIZE);
    }

    /** The next CQE, if it is software's. */
    public @Nullable Cqe peek() {
        Cqe cqe = entry(consumer);
        return cqe.opcode() == CqeOpcode.INVALID || cqe.owner() != consumer / entries() % 2 ? null : cqe;
    }

    /** Takes the next CQE if it is software's, and tells the device nothing. */
    public @Nullable Cqe read() {
        Cqe cqe = peek();
        consumer += cqe == null ? 0 : 1;
        return cqe;
    }

    public void updateCi() {
        rig.device.write(context.dbrAddr(), Flyweights.bytes(record.updateCi(consumer)));
    }

    /** Takes the next CQE, which must be there and have this opcode. */
    public Cqe next(int opcode) {
        Cqe cqe = read();
        if (cqe == null || cqe.opcode() != opcode) {
            throw new Violation("expected a CQE with opcode " + CqeOpcode.nameOf(opcode) + ", found " + describe(cqe));
        }
        updateCi();
        return cqe;
    }

    public void expectEmpty() {
        Cqe cqe = read();
        if (cqe != null) {
            throw new Violation("expected no CQE, found " + describe(cqe));
        }
    }

    public void arm(boolean solicited) {
        rig.device.note(solicited ? "arm the CQ for a solicited completion" : "arm the CQ");
        int command = solicited ? CqArmCommand.SOLICITED : CqArmCommand.NEXT;
        rig.device.write(
                context.dbrAddr(),
                Flyweights.bytes(record.cmdSn(sequence % 4).cmd(command).cqCi(consumer)));
        byte[] doorbell = Flyweights.bytes(new CqArmDoorbell()
                .allocate()
                .cmdSn(sequence % 4)
                .cmd(command)
                .cqCi(consumer)
                .cqn(number));
        int from = rig.any.flag() ? Integer.BYTES : 0;
        if (from > 0) {
            rig.doorbell(context.uarPage(), UarPage.CQ_ARM_OFFSET, Arrays.copyOf(doorbell, from));
        }
        rig.doorbell(
                context.uarPage(), UarPage.CQ_ARM_OFFSET + from, Arrays.copyOfRange(doorbell, from, doorbell.length));
    }

    /** Checks whether this CQ has raised one event on an EQ, or none, and counts it as handled. */
    public void expectEvent(RigEq eq, boolean due) {
        same("the list of CQs with a completion event", due ? List.of(number) : List.of(), eq.numbers(EventType.COMP));
        sequence += due ? 1 : 0;
    }

    /** Sends the fields of {@link #context} that a mask of {@link CqModifyField} names. */
    public void modify(int fields) {
        ModifyCqIn in = new ModifyCqIn().allocate().cqn(number).modifyFieldSelectResizeFieldSelect(fields);
        in.cqContext().copy(context);
        rig.firmware.run(in);
    }

    /** Asks for a ring of another size, and returns it. The old one is read until its resize CQE. */
    public PagedArea resize(int logSize) {
        ModifyCqIn in = new ModifyCqIn()
                .allocate()
                .opMod(ModifyCqOpMod.RESIZE_CQ)
                .cqn(number)
                .modifyFieldSelectResizeFieldSelect(
                        CqResizeField.LOG_CQ_SIZE | CqResizeField.PAGE_OFFSET | CqResizeField.LOG_PAGE_SIZE);
        PagedArea ring = newRing(in.cqContext().cqeSz(context.cqeSz()).logCqSize(logSize));
        rig.firmware.run(in, ring.pageList(), new ModifyCqOut());
        return ring;
    }

    public CqContext query() {
        return rig.firmware
                .run(new QueryCqIn().allocate().cqn(number), new QueryCqOut())
                .cqContext();
    }

    public void destroy() {
        rig.firmware.run(new DestroyCqIn().allocate().cqn(number));
    }

    public static ErrorCqe asError(Cqe cqe) {
        return new ErrorCqe().wrap(cqe.buffer(), cqe.offset());
    }

    private static String describe(@Nullable Cqe cqe) {
        if (cqe == null) {
            return "none";
        }
        return cqe.opcode() == CqeOpcode.REQ_ERR || cqe.opcode() == CqeOpcode.RESP_ERR
                ? asError(cqe).toString()
                : cqe.toString();
    }
}
