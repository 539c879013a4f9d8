package org.hcaemu.system.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hcaemu.host.authorization.AuthorizationKeys;
import org.hcaemu.host.authorization.AuthorizationOptions;
import org.hcaemu.host.authorization.KeyFileException;
import org.hcaemu.host.authorization.KeyLimits;
import org.hcaemu.host.authorization.KeyedConnection;
import org.hcaemu.host.authorization.ProtectionTag;
import org.hcaemu.host.authorization.TagKeys;
import org.hcaemu.host.authorization.UnknownKeyException;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.messaging.MessageEndpoint;
import org.hcaemu.host.messaging.MessageOptions;
import org.hcaemu.host.messaging.SharedReceiveContext;
import org.hcaemu.host.messaging.Transfer;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.system.verbs.VerbsRig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What users of the services get wrong is refused by name, and the services go on working. */
class ServiceMistakesTest {
    private final VerbsRig rig = new VerbsRig();
    private final ProtectionTag a = new AuthorizationKeys(rig.a.device()).tag(1);
    private final ProtectionTag b = new AuthorizationKeys(rig.b.device()).tag(1);

    @AfterEach
    void nothingIsLeftOrMisused() {
        rig.close();
    }

    @Test
    void nothingIsBuiltOnWhatIsClosed() {
        a.domain().allocateRegion(8);
        a.close();
        assertClosed(a::createConnection);
        assertClosed(() -> endpointOf(a));
        assertClosed(() -> new SharedReceiveContext(a.registrations(), new MessageOptions()));

        ProtectionDomain domain = rig.a.device().allocatePd();
        domain.close();
        assertClosed(() -> new Registrations(domain, CachePolicy.internal()));
    }

    @Test
    void anEndpointConnectsAfterAttemptsThatWereRefused() {
        MessageEndpoint one = endpointOf(a);
        MessageEndpoint other = endpointOf(b);
        MessageEndpoint closed = endpointOf(b);
        closed.close();
        ConnectionOptions overIpv6 = new ConnectionOptions().sourceGid(1);

        assertClosed(() -> one.connect(closed));
        assertThatThrownBy(() -> one.connect(other.address(overIpv6), new ConnectionOptions()))
                .hasMessageContaining("can't reach");
        one.connect(other);
        assertDelivers(one, other, rig.b.memory());
    }

    @Test
    void anEndpointConnectsToItselfAsAQpDoes() {
        MessageEndpoint endpoint = endpointOf(a);
        endpoint.connect(endpoint);
        assertDelivers(endpoint, endpoint, rig.a.memory());
    }

    @Test
    void aConnectionSurvivesAMalformedKeyAndATransferThatIsTooLong() {
        KeyedConnection connection = a.createConnection();
        connection.connect(b.createConnection());
        long size = (1L << 30) + 1;
        long key = b.publish(
                        b.registrations().register(rig.b.device().allocate(size).whole()))
                .key();

        assertThatThrownBy(() -> connection.resolve(-1)).isInstanceOf(UnknownKeyException.class);
        assertThatThrownBy(() ->
                        connection.write(key, 0, rig.a.device().allocate(size).whole()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("1 to 1073741824 bytes");
        connection.write(key, 0, rig.a.memory().whole());
    }

    @Test
    void aCachedRegionOutlastsAnIndirectRegionThatIsMadeOfIt() {
        HostBuffer memory = rig.a.device().allocate(64);
        Registration registration = a.registrations().register(memory.whole());
        IndirectRegion.Part part = new IndirectRegion.Part(registration.region(), 0, 8);
        IndirectRegion indirect = a.domain().createIndirectRegion(List.of(part), Access.ALL);
        registration.close();
        memory.close();
        assertThat(part.region().isOpen()).isTrue();
        indirect.close();
        assertThat(part.region().isOpen()).isFalse();
    }

    @Test
    void aKeyFileThatIsDamagedWhileOpenIsReportedAndEverythingStillCloses(@TempDir Path folder) throws IOException {
        AuthorizationKeys keys = new AuthorizationKeys(rig.a.device(), new AuthorizationOptions().keyFolder(folder));
        for (int key = 2; key < 4; key++) {
            ProtectionTag tag = keys.scalableTag(key);
            tag.publish(tag.registrations().register(rig.a.memory().whole()));
            tag.publish(tag.registrations().register(rig.a.memory().whole()));
        }
        Files.write(keys.keyFile(), new byte[5]);
        assertThatThrownBy(rig.testbed::close)
                .isInstanceOf(KeyFileException.class)
                .hasMessageContaining("truncated");
        assertThat(keys.keyFile()).hasBinaryContent(new byte[5]);
    }

    @Test
    void anInterruptedThreadKeepsItsKeyFile(@TempDir Path folder) {
        try (TagKeys keys = TagKeys.shared(folder.resolve("keys"), 1, KeyLimits.DEFAULT)) {
            Thread.currentThread().interrupt();
            int key = keys.takeProviderKey();
            assertThat(Thread.interrupted()).isTrue();
            keys.release(key);
        }
    }

    private static MessageEndpoint endpointOf(ProtectionTag tag) {
        return new MessageEndpoint(tag.registrations(), new MessageOptions());
    }

    private void assertDelivers(MessageEndpoint from, MessageEndpoint to, HostBuffer into) {
        from.send(rig.a.memory().putString(0, "hello").slice(0, 5));
        assertThat(to.receive(into.slice(8, 5)).await()).isEqualTo(Transfer.Status.DONE);
        assertThat(into.getString(8, 5)).isEqualTo("hello");
    }

    private static void assertClosed(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(IllegalStateException.class).hasMessageEndingWith("closed");
    }
}
