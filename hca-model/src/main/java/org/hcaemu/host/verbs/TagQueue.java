package org.hcaemu.host.verbs;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.Checks;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.wqe.ArmXrqIn;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.CreateXrqIn;
import org.hcaemu.prm.wqe.CreateXrqOut;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.DestroyXrqIn;
import org.hcaemu.prm.wqe.ListKey;
import org.hcaemu.prm.wqe.QueryXrqIn;
import org.hcaemu.prm.wqe.QueryXrqOut;
import org.hcaemu.prm.wqe.TagCompletion;
import org.hcaemu.prm.wqe.TagCqe;
import org.hcaemu.prm.wqe.TagOperation;
import org.hcaemu.prm.wqe.TagSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrqContext;

/**
 * An SRQ that matches tags, on InfiniBand. A message that matches goes straight to its tag's buffer. Any other takes
 * one of the ordinary receives, with its header of 16 bytes, and is software's to match.
 *
 * <p>A tag matches nothing while there is an unexpected message that software had not polled when it added the tag, as
 * the tag may be for that one. So hold each unexpected message against your tags, {@link #remove} the one that it
 * matches, and call {@link #sync}.
 */
public final class TagQueue extends SharedReceiveQueue {
    private static final int TAG_MATCHING = 1;
    private static final int NO_QP = -1;

    /** The operations on the list that may be unpolled. Each takes one WQEBB. */
    private static final int OPERATIONS = 16;

    /** The id that a tag was added with, and the tag of the message that has matched it. */
    private static final class Entry {
        final long id;
        long tag;

        /** The QP whose message has matched it, and has yet to end. */
        int takenBy = NO_QP;

        boolean isLeaving;

        Entry(long id) {
            this.id = id;
        }
    }

    private final CompletionQueue commandCq;
    private final QueuePair commandQp;

    /** The entries whose removal has yet to complete, oldest first. */
    private final ArrayDeque<Integer> removals = new ArrayDeque<>();

    private final Map<Integer, Entry> entries = new LinkedHashMap<>();

    /** The list's free entries. The first is the one that the device appends to next, so it is never the last. */
    private final ArrayDeque<Integer> free = new ArrayDeque<>();

    private final TagCqe tagCqe = new TagCqe();
    private int unexpected;

    TagQueue(ProtectionDomain domain, CompletionQueue cq, int depth, int maxTags, Rollback rollback) {
        super(domain, depth, 1, null, rollback, (ring, record) -> create(domain, cq, maxTags, ring, record));
        IntStream.rangeClosed(0, maxTags).forEach(free::add);
        commandCq = domain.device().createCq(OPERATIONS);
        commandQp = domain.createQp(
                new QpOptions(QpType.RC, commandCq).receiveCq(cq).srq(this).sendDepth(OPERATIONS));
        commandQp.connect(commandQp);
        letGo(); // its own QP does not keep it open
    }

    private static int create(
            ProtectionDomain domain, CompletionQueue cq, int maxTags, Ring ring, DoorbellRecord record) {
        GeneralCapabilities capabilities = domain.scope.driver.capabilities();
        if (!capabilities.tagMatching()) {
            throw new IllegalStateException("tag matching needs InfiniBand");
        }
        cq.requireUsableIn(domain.scope);
        Checks.within("maxTags", maxTags, 1, (1 << capabilities.logTagMatchingListSz()) - 1);
        CreateXrqIn in = PageLists.withPages(new CreateXrqIn(), ring.buffer()).opcode(CreateXrqIn.OPCODE);
        XrqContext context = in.xrqContext().topology(TAG_MATCHING).offload(1).cqn(cq.number());
        context.tagMatchingTopologyContext().logMatchingListSz(Ring.logOf(maxTags + 1));
        describe(context.wq(), domain, ring, record);
        return domain.commands().execute(in, new CreateXrqOut()).xrqn();
    }

    /** Adds a tag, of which all bits must match, with its buffer. Its completions have this id. */
    public void add(long tag, Region region, long offset, int length, long id) {
        region.requireOnDeviceOf(this);
        add(tag, -1, region.address() + offset, length, region.lkey(), id);
    }

    /** Adds a tag, of which the bits of a mask must match, with a buffer by its address and key. */
    public void add(long tag, long mask, long address, int length, int lkey, long id) {
        if (free.size() == 1) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.RECEIVE_QUEUE,
                    entries.size(),
                    "all " + entries.size() + " tags of " + this + " are in use");
        }
        MutableDirectBuffer wqe = start(TagOperation.APPEND, DataSegment.SIZE);
        int index = free.remove();
        segmentOf(wqe).index(free.element()).appendTag(tag).appendMask(mask);
        new DataSegment()
                .wrap(wqe, ControlSegment.SIZE + TagSegment.SIZE)
                .byteCount(length)
                .lkey(length == 0 ? ListKey.TERMINATOR : lkey)
                .addr(address);
        entries.put(index, new Entry(id));
        post();
    }

    /** Removes the oldest tag with this id. It completes as removed, unless a message has matched it first. */
    public void remove(long id) {
        int index = entries.entrySet().stream()
                .filter(entry -> entry.getValue().id == id && !entry.getValue().isLeaving)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(this + " has no tag with id " + id))
                .getKey();
        segmentOf(start(TagOperation.REMOVE, 0)).index(index).wantsCqe(true);
        Objects.requireNonNull(entries.get(index)).isLeaving = true;
        removals.add(index);
        post();
    }

    /**
     * Tells the device of the unexpected messages that have been polled. {@link #add} and {@link #remove} do so too.
     */
    public void sync() {
        start(TagOperation.NOP, 0);
        post();
    }

    /** Reads the context from the device. */
    public XrqContext query() {
        requireOpen();
        QueryXrqIn in = new QueryXrqIn().allocate().opcode(QueryXrqIn.OPCODE).xrqn(number());
        return commands().execute(in, new QueryXrqOut()).xrqContext();
    }

    @Override
    public int limit() {
        return query().wq().lwm();
    }

    @Override
    void arm(int limit) {
        commands()
                .execute(new ArmXrqIn()
                        .allocate()
                        .opcode(ArmXrqIn.OPCODE)
                        .xrqn(number())
                        .lwm(limit));
    }

    @Override
    void destroyQueue() {
        commandQp.close();
        commandCq.close();
        commands()
                .execute(new DestroyXrqIn()
                        .allocate()
                        .opcode(DestroyXrqIn.OPCODE)
                        .xrqn(number()));
    }

    /** Takes the CQE of a removal that came too late. The message's own completion tells of that tag. */
    boolean takesSilently(Cqe cqe) {
        boolean silent = tagCqe.wrap(cqe.buffer(), cqe.offset()).appOp() == TagCompletion.REMOVE && !tagCqe.success();
        if (silent) {
            removals.remove();
        }
        return silent;
    }

    /** Frees the tags whose messages will never end, as their QP has been reset or destroyed. */
    void forget(int qpn) {
        for (int index : List.copyOf(entries.keySet())) {
            if (Objects.requireNonNull(entries.get(index)).takenBy == qpn) {
                entries.remove(index);
                free.add(index);
            }
        }
    }

    /** Gives a completion the id of its tag. Returns false if it is that of an ordinary receive. */
    boolean retire(Cqe cqe, WorkCompletion completion) {
        int what = tagCqe.wrap(cqe.buffer(), cqe.offset()).appOp();
        unexpected += what == TagCompletion.UNEXPECTED ? 1 : 0;
        if (completion.isErrorCqe() || what == TagCompletion.UNEXPECTED || what == TagCompletion.NO_TAG) {
            return false;
        }
        int index = what == TagCompletion.REMOVE ? removals.remove() : tagCqe.appInfo();
        Entry entry =
                Objects.requireNonNull(what == TagCompletion.CONSUMED ? entries.get(index) : entries.remove(index));
        if (what == TagCompletion.CONSUMED
                || what == TagCompletion.CONSUMED_MSG
                || what == TagCompletion.CONSUMED_MSG_SW_RDNV) {
            entry.tag = tagCqe.header().tag();
        }
        if (what == TagCompletion.CONSUMED) {
            entry.takenBy = cqe.qpn();
        } else {
            free.add(index);
        }
        if (what == TagCompletion.MSG_COMPLETION_CANCELED) {
            completion.fail(CompletionStatus.WR_FLUSH_ERR, "its QP failed before the tag's buffer had the message");
        }
        completion.id(entry.id);
        completion.tag(entry.tag);
        return true;
    }

    private MutableDirectBuffer start(int operation, int more) {
        requireOpen();
        if (commandQp.sendRing().room() == 0) {
            commandCq.await().check();
        }
        MutableDirectBuffer wqe = commandQp
                .request()
                .startKeyChange(WqeOpcode.TAG_MATCHING, 0, ControlSegment.SIZE + TagSegment.SIZE + more);
        segmentOf(wqe).operation(operation).hasCount(true).swCnt(Wrapping.to16(unexpected));
        return wqe;
    }

    private void post() {
        commandQp.started().done().signalled().post();
    }

    private static TagSegment segmentOf(MutableDirectBuffer wqe) {
        return new TagSegment().wrap(wqe, ControlSegment.SIZE);
    }
}
