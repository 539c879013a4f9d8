package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.verbs.AddressHandle;
import org.hcaemu.host.verbs.AsyncEvent;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.host.verbs.XrcDomain;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.testbed.HostOptions;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Datagrams, SRQs and XRC: where many peers reach one queue. */
class SharedQueuesTest {
    private static final byte[] HELLO = "hello".getBytes(StandardCharsets.US_ASCII);

    private final VerbsRig rig = new VerbsRig();
    private final VerbsRig.Side a = rig.a;
    private final VerbsRig.Side b = rig.b;

    @AfterEach
    void tearDown() {
        rig.close();
    }

    @Test
    void aDatagramNeedsTheQkeyAndComesAfterItsNetworkHeader() {
        QueuePair from = datagramQp(a);
        QueuePair to = datagramQp(b);
        AddressHandle handle = a.device().createAddressHandle(to.endpoint());
        to.receive().into(b.region(), 0, 100).post();
        assertThatThrownBy(() -> from.send().post()).hasMessageContaining("needs a destination");
        from.send().inline(new byte[9]).to(handle, to.number(), 0x22).post();
        from.send().to(handle).inline(HELLO).immediate(3).post();

        WorkCompletion received = b.cq().await().check();
        assertThat(received.length()).isEqualTo(45);
        assertThat(received.sourceQp()).isEqualTo(from.number());
        assertThat(received.immediate()).isEqualTo(3);
        assertThat(HexFormat.of().formatHex(b.memory().get(32, 8))).isEqualTo("c0000201c0000202");
        assertThat(b.memory().get(40, 5)).isEqualTo(HELLO);
    }

    @ParameterizedTest
    @CsvSource({"239.1.2.3, 3", "ff0e::1:2, 1", "ff0e::1:2, 0"})
    void aMulticastReachesEachMember(String address, int gidIndex) {
        Gid group = Gid.parse(address);
        List<QueuePair> members = List.of(datagramQp(b), datagramQp(b), datagramQp(b));
        for (QueuePair member : members) {
            member.join(group);
            member.receive().into(b.region(), 0, 100).post();
        }
        members.get(1).leave(group);
        AddressHandle handle = a.device()
                .createAddressHandle(
                        QpEndpoint.multicast(group, ConnectionOptions.DEFAULT_QKEY),
                        new ConnectionOptions().sourceGid(gidIndex));
        datagramQp(a).send().to(handle).inline(HELLO).post();
        assertThat(List.of(
                        b.cq().await().check().qpNumber(),
                        b.cq().await().check().qpNumber()))
                .containsExactlyInAnyOrder(
                        members.get(0).number(), members.get(2).number());
        assertThat(b.cq().poll()).isNull();
    }

    @Test
    void anUnreliableQpResumesAfterASendError() {
        rig.allow(Rule.MKEY_VIOLATION);

        QueuePair qp = datagramQp(a);
        AddressHandle self = a.device().createAddressHandle(qp.endpoint());
        qp.send().to(self).from(a.region(), VerbsRig.REGION, 1).post();
        assertThat(a.cq().await().status()).isEqualTo(CompletionStatus.LOCAL_PROT_ERR);
        assertThat(qp.state()).isEqualTo(QpState.SQER);
        qp.resume();
        qp.send().to(self).inline(HELLO).id(2).post();
        assertThat(a.cq().await().check().id()).isEqualTo(2);
    }

    @Test
    void anSrqServesQpsWhoseCompletionsArePolledOutOfOrder() {
        SharedReceiveQueue srq = b.pd().createSrq(3, 2);
        CompletionQueue late = b.device().createCq(8);
        QueuePair slow = rig.connect(
                        a.options(QpType.RC), new QpOptions(QpType.RC, late).srq(srq), new ConnectionOptions())
                .a();
        QueuePair fast = rig.connect(a.options(QpType.RC), b.options(QpType.RC).srq(srq), new ConnectionOptions())
                .a();
        for (int i = 0; i < 30; i += 3) {
            for (int k = i; k < i + 3; k++) {
                srq.receive().into(b.region(), k, 1).id(k).post();
            }
            assertThatThrownBy(() -> srq.receive().post()).isInstanceOf(ExhaustedException.class);
            for (int k = i; k < i + 3; k++) {
                (k == i ? slow : fast).send().inline(new byte[] {(byte) k}).post();
                a.cq().await().check();
            }
            assertThat(List.of(
                            b.cq().await().check().id(),
                            b.cq().await().check().id(),
                            late.await().check().id()))
                    .containsExactly(i + 1L, i + 2L, (long) i);
            assertThat(b.memory().get(i, 3)).containsExactly(i, i + 1, i + 2);
        }
    }

    @Test
    void anSrqTellsOfItsLimitAndGetsBackWhatADestroyedQpLeftUnpolled() {
        SharedReceiveQueue srq = b.pd().createSrq(3, 1);
        VerbsRig.Pair pair =
                rig.connect(a.options(QpType.RC), b.options(QpType.RC).srq(srq), new ConnectionOptions());
        for (int i = 0; i < 3; i++) {
            srq.receive().post();
        }
        srq.armLimit(2);
        pair.a().send().post();
        a.cq().await().check();
        assertThat(b.device().pollAsyncEvent()).isNull();
        assertThat(srq.limit()).isEqualTo(2);
        pair.a().send().post();
        assertThat(b.device().awaitAsyncEvent())
                .isEqualTo(new AsyncEvent(AsyncEvent.Kind.SRQ_LIMIT_REACHED, srq.number()));
        assertThat(srq.limit()).isZero();

        pair.b().toError();
        assertThat(b.device().awaitAsyncEvent().kind()).isEqualTo(AsyncEvent.Kind.QP_LAST_WQE_REACHED);
        pair.b().close();
        assertThat(b.cq().poll()).isNull();
        assertThat(srq.receiveRoom()).isEqualTo(2);
    }

    @Test
    void oneXrcConnectionReachesEachSrqOfTheDomain() {
        XrcDomain domain = b.device().allocateXrcDomain();
        CompletionQueue otherCq = b.device().createCq(4);
        SharedReceiveQueue first = b.pd().createXrcSrq(domain, b.cq(), 4, 1);
        SharedReceiveQueue second = b.pd().createXrcSrq(domain, otherCq, 4, 1);
        VerbsRig.Pair pair = rig.connect(
                a.options(QpType.XRC_SEND), b.options(QpType.XRC_RECEIVE).xrcDomain(domain), new ConnectionOptions());
        QueuePair qp = pair.a();
        first.receive().into(b.region(), 0, 8).id(1).post();
        second.receive().into(b.region(), 8, 8).id(2).post();
        second.armLimit(1);

        qp.send().toSrq(second.number()).inline(HELLO).post();
        qp.send().toSrq(first.number()).post();
        qp.read(b.region().remote(), 8)
                .toSrq(first.number())
                .into(a.region(), 0, 5)
                .post();
        assertThat(otherCq.await().check().id()).isEqualTo(2);
        assertThat(b.cq().await().check().id()).isEqualTo(1);
        assertThat(b.device().awaitAsyncEvent())
                .isEqualTo(new AsyncEvent(AsyncEvent.Kind.SRQ_LIMIT_REACHED, second.number()));
        for (int i = 0; i < 3; i++) {
            a.cq().await().check();
        }
        assertThat(a.memory().get(0, 5)).isEqualTo(HELLO);

        first.receive().id(3).post();
        qp.send().toSrq(first.number()).post();
        a.cq().await().check();
        pair.b().close();
        assertThat(b.cq().await().check().id())
                .as("a completion that outlives its QP")
                .isEqualTo(3);
    }

    private static QueuePair datagramQp(VerbsRig.Side side) {
        QueuePair qp = side.pd().createQp(side.options(QpType.UD));
        qp.activate();
        return qp;
    }

    @Test
    void anXrcCompletionStaysItsSrqsWhenAnotherQpGetsItsQpsNumber() {
        HostOptions sparse =
                new HostOptions().adapter(config -> config.withAwkward(Set.of(AwkwardMode.SPARSE_NUMBERS)));
        try (VerbsRig own = new VerbsRig(0, sparse)) {
            XrcDomain domain = own.b.device().allocateXrcDomain();
            SharedReceiveQueue srq = own.b.pd().createXrcSrq(domain, own.b.cq(), 4, 1);
            boolean reused = false;
            for (int round = 0; round < 20; round++) {
                VerbsRig.Pair qps = own.connect(
                        own.a.options(QpType.XRC_SEND),
                        own.b.options(QpType.XRC_RECEIVE).xrcDomain(domain),
                        new ConnectionOptions());
                srq.receive().into(own.b.region(), 0, 64).id(4711).post();
                qps.a().send().toSrq(srq.number()).inline(new byte[8]).post();
                own.a.cq().await().check();
                qps.b().close();
                reused |= own.b.pd().createQp(own.b.cq()).number() == qps.b().number();
                assertThat(own.b.cq().await().id()).isEqualTo(4711);
            }
            assertThat(reused).isTrue();
        }
    }
}
