package org.hcaemu.device.queue;

import java.util.Objects;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Limits;
import org.hcaemu.prm.wqe.ArmRqIn;
import org.hcaemu.prm.wqe.ArmXrqIn;
import org.hcaemu.prm.wqe.CreateXrqIn;
import org.hcaemu.prm.wqe.CreateXrqOut;
import org.hcaemu.prm.wqe.DestroyXrqIn;
import org.hcaemu.prm.wqe.QueryXrqIn;
import org.hcaemu.prm.wqe.QueryXrqOut;
import org.hcaemu.prm.wqe.TagMatchingTopologyContext;
import org.hcaemu.prm.wqe.XrqContext;

/** The commands of XRQs, which are shared receive queues with a list of tags. */
public final class TagQueues {
    private static final int LOG_TAGS = 7;
    private static final int TAG_MATCHING = 1;
    private static final int ARM_AN_XRQ = 2;

    private final SharedReceiveQueues srqs;

    public TagQueues(SharedReceiveQueues srqs) {
        this.srqs = srqs;
    }

    public static void advertise(CapabilityPages pages) {
        pages.general()
                .tagMatching(true)
                .rndvOffloadRc(true)
                .logTagMatchingListSz(LOG_TAGS)
                .logMaxXrq(Limits.LOG_SRQS);
    }

    public void addTo(CommandTable commands) {
        commands.add(CreateXrqIn.OPCODE, this::create);
        commands.add(QueryXrqIn.OPCODE, this::query);
        commands.add(
                DestroyXrqIn.OPCODE,
                c -> srqs.destroy(c, c.input(new DestroyXrqIn()).xrqn(), XrqContext.class));
        commands.add(ArmXrqIn.OPCODE, this::arm);
        commands.add(ArmRqIn.OPCODE, command -> {
            if (command.opMod() != ARM_AN_XRQ) {
                throw CommandFailure.badOpMod(command.opMod());
            }
            arm(command);
        });
    }

    private void create(Command command) {
        XrqContext context = command.input(new CreateXrqIn()).xrqContext();
        CreateXrqOut out = command.output(new CreateXrqOut());
        TagMatchingTopologyContext list = context.tagMatchingTopologyContext();
        CommandFailure.requireRange("topology", context.topology(), TAG_MATCHING, TAG_MATCHING);
        CommandFailure.requireRange("offload", context.offload(), 0, 1);
        CommandFailure.requireRange("log_matching_list_sz", list.logMatchingListSz(), 0, LOG_TAGS);
        CommandFailure.requireRange(
                "append_next_index", list.appendNextIndex(), 0, (1 << list.logMatchingListSz()) - 1);
        CompletionRing cq = srqs.cqs.resource(command, context.cqn());
        XrqContext kept = new XrqContext().allocate().copy(context);
        ReceivePool pool = srqs.create(command, kept, context.wq(), false, context.rlkey());
        pool.tags = new TagList(new Inlet(pool, cq, context.userIndex()), kept);
        pool.hold(cq);
        out.xrqn(pool.number());
    }

    /** ARM_RQ has the same fields. */
    private void arm(Command command) {
        ArmXrqIn in = command.input(new ArmXrqIn());
        srqs.target(command, in.xrqn(), XrqContext.class).limit = in.lwm();
    }

    private void query(Command command) {
        ReceivePool pool = srqs.target(command, command.input(new QueryXrqIn()).xrqn(), XrqContext.class);
        XrqContext out = command.output(new QueryXrqOut()).xrqContext().copy((XrqContext) pool.context);
        pool.describe(out.wq());
        Objects.requireNonNull(pool.tags).describe(out.tagMatchingTopologyContext());
    }
}
