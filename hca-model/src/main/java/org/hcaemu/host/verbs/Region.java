package org.hcaemu.host.verbs;

import java.util.Set;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.DestroyMkeyIn;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.trace.KeyRefused;

/** A memory key, and the range of addresses that it covers. */
public abstract class Region extends VerbsObject {
    /** In place of a QP's number: the key is not bound to one. */
    static final int ANY_QP = 0xffffff;

    private final ProtectionDomain domain;
    private int key;
    private long address;
    private long length;
    private Set<Access> access = Set.of();

    /** Creates the key, from an input that has all but the PD and the variant. */
    Region(ProtectionDomain domain, CreateMkeyIn in, Consumer<MkeyContext> edit) {
        super(domain.scope);
        domain.requireOpen();
        this.domain = domain;
        in.opcode(CreateMkeyIn.OPCODE);
        MkeyContext context =
                in.memoryKeyMkeyEntry().pd(domain.number()).qpn(ANY_QP).mkey7_0(scope.regions.nextVariant());
        edit.accept(context);
        key = scope.regions.keyOf(commands().execute(in, new CreateMkeyOut()).mkeyIndex(), context.mkey7_0());
        cover(context);
        scope.regions.add(this);
        domain.hold();
        opened();
    }

    /** The key for this host's WQEs. */
    public final int lkey() {
        return key;
    }

    /** The key for a peer's. */
    public final int rkey() {
        return key;
    }

    /** The address of the first byte under the key. */
    public final long address() {
        return address;
    }

    public final long length() {
        return length;
    }

    public final Set<Access> access() {
        return access;
    }

    public final ProtectionDomain domain() {
        return domain;
    }

    /** The address, length and key as they are now, to hand to a peer. */
    public final RemoteRegion remote() {
        return new RemoteRegion(address, length, key);
    }

    /** Reads the key's context from the device. */
    public final MkeyContext query() {
        requireOpen();
        QueryMkeyIn in = new QueryMkeyIn().allocate().opcode(QueryMkeyIn.OPCODE).mkeyIndex(scope.regions.indexOf(key));
        return commands().execute(in, new QueryMkeyOut()).memoryKeyMkeyEntry();
    }

    @Override
    public final String toString() {
        return named("key", key);
    }

    @Override
    final void destroy() {
        beforeDestroy();
        commands()
                .execute(new DestroyMkeyIn()
                        .allocate()
                        .opcode(DestroyMkeyIn.OPCODE)
                        .mkeyIndex(scope.regions.indexOf(key)));
        scope.regions.remove(this);
        domain.letGo();
        releaseMemory();
    }

    /** Handlers run while the key is being destroyed, and must by then leave it alone. */
    void beforeDestroy() {}

    /** Lets go of what lies behind the key. */
    abstract void releaseMemory();

    /** Writes to what lies behind the key, at an offset that has been checked. */
    abstract boolean writeBehind(long offset, DirectBuffer from, int index, int count);

    final boolean write(long offset, DirectBuffer from, int index, int count) {
        return access.contains(Access.LOCAL_WRITE)
                && offset >= 0
                && count <= length - offset
                && writeBehind(offset, from, index, count);
    }

    /** Gives the key its next variant and a new range, in the context that a UMR carries. */
    final void renew(MkeyContext context, long newAddress, long newLength, Set<Access> rights) {
        key = scope.regions.keyOf(scope.regions.indexOf(key), scope.regions.variantOf(key) + 1);
        Access.grant(context, rights)
                .mkey7_0(scope.regions.variantOf(key))
                .startAddr(newAddress)
                .len(newLength);
        cover(context);
    }

    /** The input for a key that starts free, with room for translations that UMRs will bring. */
    static CreateMkeyIn freeKey(int accessMode, int translationBytes) {
        CreateMkeyIn in = new CreateMkeyIn().allocate();
        in.memoryKeyMkeyEntry()
                .free(true)
                .umrEn(true)
                .lr(true)
                .accessMode1_0(accessMode)
                .translationsOctwordSize(BitUtil.align(translationBytes, SqProducer.WQEBB) / PageLists.OCTOWORD);
        return in;
    }

    /** The input for a key whose translations the caller then writes at the input's end. */
    static CreateMkeyIn translatedKey(int accessMode, int translationBytes, Set<Access> access) {
        int bytes = BitUtil.align(translationBytes, PageLists.OCTOWORD);
        CreateMkeyIn in = CommandChannel.withTail(new CreateMkeyIn(), bytes);
        in.translationsOctwordActualSize(bytes / PageLists.OCTOWORD);
        Access.grant(in.memoryKeyMkeyEntry(), access)
                .accessMode1_0(accessMode)
                .translationsOctwordSize(bytes / PageLists.OCTOWORD);
        return in;
    }

    private void cover(MkeyContext context) {
        address = KeyRefused.firstAddress(context);
        length = context.len();
        access = Access.of(context);
    }
}
