package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.FastRegion;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.MemoryWindow;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegionVerbsTest {
    private static final byte[] WORD = {1, 2, 3, 4};

    private final VerbsRig rig = new VerbsRig();
    private final VerbsRig.Side a = rig.a;
    private final VerbsRig.Side b = rig.b;

    @AfterEach
    void tearDown() {
        rig.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8, 9, 600})
    void aFastRegistrationLastsUntilItIsInvalidated(int pages) {
        VerbsRig.Pair pair = rig.connect();
        FastRegion fast = b.pd().createFastRegion(600);
        HostBuffer buffer = b.device().allocate(pages * 4096L);
        RemoteRegion previous = fast.remote();
        for (int round = 0; round < 2; round++) {
            pair.b()
                    .register(fast, buffer, 10, buffer.length() - 10, Access.ALL)
                    .post();
            assertThat(b.cq().await().check().kind()).isEqualTo(WorkCompletion.Kind.UMR);
            assertThat(write(previous, 0)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
            assertThat(write(fast.remote(), fast.length() - 4)).isEqualTo(CompletionStatus.SUCCESS);
            assertThat(buffer.get(buffer.length() - 4, 4)).isEqualTo(WORD);
            previous = fast.remote();
            pair.b().invalidate(fast).post();
            b.cq().await().check();
            assertThat(fast.query().free()).isTrue();
        }
        assertThat(write(previous, 0)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
    }

    @Test
    void aSendMayUseTheKeyThatWasRegisteredJustBeforeAndInvalidateThePeers() {
        VerbsRig.Pair pair = rig.connect();
        FastRegion local = a.pd().createFastRegion(1);
        FastRegion remote = b.pd().createFastRegion(1);
        pair.b().register(remote, b.memory(), 0, 8, Access.ALL).post();
        b.cq().await().check();
        pair.b().receive().into(b.region(), 0, 4).post();
        pair.a().register(local, a.memory().put(100, WORD), 100, 4, Set.of()).enqueue();
        pair.a().send().from(local, 0, 4).invalidating(remote.rkey()).post();

        assertThat(b.cq().await().check().invalidatedKey()).isEqualTo(remote.rkey());
        assertThat(b.memory().get(0, 4)).isEqualTo(WORD);
        assertThat(remote.query().free()).isTrue();
    }

    @Test
    void anIndirectKeyJoinsItsParts() {
        MemoryRegion other = b.pd().allocateRegion(100);
        IndirectRegion joined = b.pd().createIndirectRegion(
                        List.of(new IndirectRegion.Part(b.region(), 4090, 7), new IndirectRegion.Part(other, 50, 3)),
                        Access.ALL);
        assertThat(write(joined.remote(), 5)).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(b.memory().get(4095, 3)).containsExactly(1, 2, 0);
        assertThat(other.buffer().get(50, 3)).containsExactly(3, 4, 0);
        assertThat(write(joined.remote(), 7)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
        assertThatThrownBy(other::close).hasMessageContaining("still used");
    }

    @Test
    void aWindowOfTypeOneOpensPartOfARegionToEveryQp() {
        MemoryRegion closed = b.pd().allocateRegion(100, Set.of(Access.LOCAL_WRITE));
        MemoryWindow window = b.pd().createWindow(MemoryWindow.Type.ONE);
        QueuePair binder = rig.connect().b();
        binder.bind(window, closed, 10, 8, Set.of(Access.REMOTE_WRITE)).post();
        b.cq().await().check();
        RemoteRegion first = window.remote();
        assertThat(write(closed.remote(), 10)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
        assertThat(write(first, 5)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
        assertThat(write(first, 4)).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(closed.buffer().get(14, 4)).isEqualTo(WORD);

        binder.bind(window, closed, 10, 8, Set.of(Access.REMOTE_WRITE)).post();
        b.cq().await().check();
        assertThat(write(first, 4)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
    }

    @Test
    void aWindowOfTypeTwoServesItsOwnQpAndMustBeFreeToBeBound() {
        VerbsRig.Pair pair = rig.connect();
        MemoryWindow window = b.pd().createWindow(MemoryWindow.Type.TWO);
        pair.b().bind(window, b.region(), 0, 8, Access.ALL).post();
        pair.b().invalidate(window).post();
        pair.b().bind(window, b.region(), 8, 8, Access.ALL).post();
        for (int i = 0; i < 3; i++) {
            b.cq().await().check();
        }
        assertThat(write(window.remote(), 0)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
        pair.a().write(window.remote(), 0).inline(WORD).post();
        a.cq().await().check();
        assertThat(b.memory().get(8, 4)).isEqualTo(WORD);
        pair.b().bind(window, b.region(), 0, 8, Access.ALL).post();
        assertThat(b.cq().await().status()).isEqualTo(CompletionStatus.MW_BIND_ERR);
    }

    /** Writes over a new connection, as an error ends one. */
    private CompletionStatus write(RemoteRegion target, long offset) {
        rig.allow(Rule.MKEY_VIOLATION);
        rig.allow(Rule.WQE_MALFORMED);

        rig.connect().a().write(target, offset).inline(WORD).post();
        return a.cq().await().status();
    }
}
