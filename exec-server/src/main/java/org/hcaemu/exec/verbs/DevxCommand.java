package org.hcaemu.exec.verbs;

import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.ethernet.RqContext;
import org.hcaemu.prm.ethernet.SqContext;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreatePsvIn;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.CreateRmpIn;
import org.hcaemu.prm.wqe.CreateXrcSrqIn;
import org.hcaemu.prm.wqe.CreateXrqIn;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.XrqContext;

/** A command that a process has written itself. */
final class DevxCommand {
    private static final int SHORTEST = 16;

    /** Its bytes, with zeros after them as far as its layout goes. */
    final UnsafeBuffer in;

    final CommandIn header;

    private final int length;

    DevxCommand(Request request, int attribute) {
        byte[] bytes = request.bytes(attribute);
        length = Errno.within("the command's length", bytes.length, SHORTEST, Character.MAX_VALUE);
        in = new UnsafeBuffer(Arrays.copyOf(bytes, Math.max(length, Libc.PAGE)));
        header = new CommandIn().wrap(in, 0).uid(request.context.uid());
    }

    String name() {
        return CommandOpcode.nameOf(header.opcode());
    }

    /** Runs it, and returns its output, whatever its status. */
    byte[] run(Card card, int outputLength) {
        byte[] out = new byte[Errno.within("the output's length", outputLength, CommandOut.SIZE, Character.MAX_VALUE)];
        card.runRaw(new UnsafeBuffer(in, 0, length), new UnsafeBuffer(out));
        return out;
    }

    /** Runs it, and gives its output in an attribute. Fails with EREMOTEIO if the adapter has refused it. */
    DirectBuffer run(Request request, int outputAttribute) {
        byte[] out = run(request.card, request.length(outputAttribute));
        request.put(outputAttribute, out);
        DirectBuffer padded = new UnsafeBuffer(Arrays.copyOf(out, Math.max(out.length, SHORTEST)));
        if (new CommandOut().wrap(padded, 0).status() != CommandStatus.OK) {
            throw Errno.expected(Errno.EREMOTEIO); // the trace has the command itself
        }
        return padded;
    }

    /** A process names memory by UMEM alone, and never by the adapter's own addresses. */
    void confine() {
        switch (header.opcode()) {
            case CommandOpcode.CREATE_MKEY -> {
                CreateMkeyIn key = new CreateMkeyIn().wrap(in, 0);
                int mode = key.memoryKeyMkeyEntry().accessMode1_0();
                key.mkeyUmemValid(mode != MkeyAccessMode.KLMS && mode != MkeyAccessMode.KSM);
            }
            case CommandOpcode.CREATE_PSV ->
                Errno.require(new CreatePsvIn().wrap(in, 0).numPsv() == 1, "a DEVX object is one PSV");
            case CommandOpcode.CREATE_CQ ->
                new CreateCqIn().wrap(in, 0).cqUmemValid(true).cqContext().dbrUmemValid(true);
            case CommandOpcode.MODIFY_CQ -> new ModifyCqIn().wrap(in, 0).cqUmemValid(true);
            case CommandOpcode.CREATE_QP -> {
                QpContext qp =
                        new CreateQpIn().wrap(in, 0).wqUmemValid(true).qpc().dbrUmemValid(true);
                forbid(qp.rlky()
                        || qp.fre()
                        || qp.st() == ServiceType.QP0
                        || qp.st() == ServiceType.QP1
                        || qp.st() == ServiceType.REG_UMR);
            }
            case CommandOpcode.CREATE_RMP ->
                confine(new CreateRmpIn().wrap(in, 0).ctx().wq());
            case CommandOpcode.CREATE_XRQ -> {
                XrqContext xrq = new CreateXrqIn().wrap(in, 0).xrqContext();
                confine(xrq.wq());
                forbid(xrq.rlkey());
            }
            case CommandOpcode.CREATE_SQ -> {
                SqContext sq = new CreateSqIn().wrap(in, 0).ctx();
                confine(sq.wq());
                forbid(sq.rlky() || sq.fre());
            }
            case CommandOpcode.CREATE_RQ -> {
                RqContext rq = new CreateRqIn().wrap(in, 0).ctx();
                confine(rq.wq());
                forbid(rq.rlky());
            }
            case CommandOpcode.CREATE_XRC_SRQ ->
                forbid(new CreateXrcSrqIn()
                        .wrap(in, 0)
                        .xrcSrqUmemValid(true)
                        .xrcSrqContextEntry()
                        .dbrUmemValid(true)
                        .rlky());
            default -> {}
        }
    }

    private static void confine(WorkQueue wq) {
        wq.wqUmemValid(true).dbrUmemValid(true);
    }

    private static void forbid(boolean asked) {
        if (asked) {
            throw new Errno(Errno.EPERM, "only the kernel's queues may use physical addresses, or be QP0 or QP1");
        }
    }
}
