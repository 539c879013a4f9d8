package org.hcaemu.system.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.authorization.AuthorizationKeys;
import org.hcaemu.host.authorization.AuthorizationOptions;
import org.hcaemu.host.authorization.KeyLimits;
import org.hcaemu.host.authorization.KeyedConnection;
import org.hcaemu.host.authorization.ProtectionTag;
import org.hcaemu.host.authorization.PublishedKey;
import org.hcaemu.host.authorization.UnknownKeyException;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.registration.MemoryHandle;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.prm.service.PortableKeyFlag;
import org.hcaemu.system.verbs.VerbsRig;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuthorizationTest {
    private final VerbsRig rig = new VerbsRig();
    private final HostBuffer local = rig.a.memory().putString(0, "mine");
    private final HostBuffer remote = rig.b.memory();

    @TempDir
    Path folder;

    @AfterEach
    void tearDown() {
        rig.close();
    }

    @Test
    void aPortableKeyIsAllThatAPeerNeeds() {
        rig.allow(Rule.MKEY_VIOLATION);

        ProtectionTag owner = new AuthorizationKeys(rig.b.device()).defaultTag();
        KeyedConnection connection = connect(new AuthorizationKeys(rig.a.device()).defaultTag(), owner);
        Registration registration = owner.registrations().register(remote.slice(5000, 100));
        long key = owner.publish(registration).key();
        assertThat(MemoryHandle.ofKey(key))
                .isEqualTo(new MemoryHandle(remote.address() + 4096, 2048, PortableKeyFlag.BASIC_REGISTRATION));

        connection.write(key, 10, local.slice(0, 4));
        connection.read(key, 11, local.slice(100, 3));
        assertThat(remote.getString(5010, 4)).isEqualTo("mine");
        assertThat(local.getString(100, 3)).isEqualTo("ine");

        registration.close();
        assertThatThrownBy(() -> connection.resolve(key)).isInstanceOf(UnknownKeyException.class);
        long readOnly = owner.publish(owner.registrations().registerReadOnly(remote.slice(0, 100)))
                .key();
        assertThatThrownBy(() -> connection.resolve(key))
                .as("its slot is another's now")
                .isInstanceOf(UnknownKeyException.class);
        assertThatThrownBy(() -> connection.write(readOnly, 0, local.slice(0, 4)))
                .hasMessageContaining("REMOTE_ACCESS_ERR");
    }

    @Test
    void anotherTagsKeyGetsTheHardwaresAccessErrorAndChangesNothing() {
        rig.allow(Rule.MKEY_VIOLATION);

        AuthorizationKeys onA = new AuthorizationKeys(rig.a.device());
        AuthorizationKeys onB = new AuthorizationKeys(rig.b.device());
        ProtectionTag red = onB.tag(0x7ed);
        assertThat(onB.tag(0x7ed)).isSameAs(red);
        long key = red.publish(
                        red.registrations().register(remote.putString(0, "reds").whole()))
                .key();
        KeyedConnection rightful = connect(onA.tag(0x7ed), red);
        RemoteRegion stolen = rightful.resolve(key);

        KeyedConnection writer = connect(onA.tag(0xb10e), onB.tag(0xb10e));
        assertThatThrownBy(() -> writer.resolve(key)).isInstanceOf(UnknownKeyException.class);
        assertThatThrownBy(() -> writer.write(stolen, 0, local.slice(0, 4)))
                .hasMessageContainingAll("REMOTE_ACCESS_ERR", "0x88");
        KeyedConnection reader = connect(onA.defaultTag(), onB.defaultTag());
        assertThatThrownBy(() -> reader.read(stolen, 0, local.slice(0, 4)))
                .hasMessageContainingAll("REMOTE_ACCESS_ERR", "0x88");
        assertThat(remote.getString(0, 4) + local.getString(0, 4)).isEqualTo("redsmine");
        rightful.write(key, 0, local.slice(0, 4));
        assertThat(remote.getString(0, 4)).isEqualTo("mine");
    }

    @Test
    void eachRankHasItsShareOfTheNumbers() {
        ProtectionTag client = new AuthorizationKeys(rig.a.device()).tag(5);
        for (int rank = 0; rank < 3; rank++) {
            ProtectionTag tag = new AuthorizationKeys(rig.b.device(), options().rank(rank, 3)).scalableTag(5);
            Registration registration = tag.registrations().register(remote.slice(10L * rank, 4));
            PublishedKey user = tag.publish(registration, 2);
            PublishedKey provider = tag.publish(registration);
            assertThat(List.of(user.slot(), provider.slot())).containsExactly(3 * rank + 2, 10 + rank);
            assertThat(user.key()).isEqualTo(2);
            assertThatThrownBy(() -> tag.publish(registration, 2)).hasMessageContaining("is taken");
            assertThatThrownBy(() -> tag.publish(registration, 3))
                    .isInstanceOf(ExhaustedException.class)
                    .hasMessageContaining("3 user keys");

            KeyedConnection connection = connect(client, tag);
            connection.write(2, 0, local.slice(0, 4));
            assertThat(remote.getString(10L * rank, 4)).isEqualTo("mine");
            assertThat(connection.resolve(provider.key())).isEqualTo(registration.remote());
            assertThatThrownBy(() -> connection.resolve(4096)).isInstanceOf(UnknownKeyException.class);
        }
    }

    @Test
    void afterKeysAndTagsRunOutEverythingStillWorks() {
        Map<String, Integer> before = Map.copyOf(rig.b.host().adapter().liveObjects());
        try (AuthorizationKeys keys = new AuthorizationKeys(rig.b.device(), options())) {
            IntStream.range(1, 5).forEach(keys::scalableTag);
            assertThatThrownBy(() -> keys.scalableTag(5))
                    .isInstanceOf(ExhaustedException.class)
                    .hasMessageContaining("at most 4 tags");
            keys.tag(1).close();
            ProtectionTag tag = keys.scalableTag(5);

            Registration registration = tag.registrations().register(remote.whole());
            List<PublishedKey> all =
                    Stream.generate(() -> tag.publish(registration)).limit(3).toList();
            assertThatThrownBy(() -> tag.publish(registration))
                    .isInstanceOf(ExhaustedException.class)
                    .hasMessageContaining("all 3");
            all.get(1).close();
            connect(new AuthorizationKeys(rig.a.device()).tag(5), tag)
                    .write(tag.publish(registration).key(), 0, local.slice(0, 4));
            assertThat(remote.getString(0, 4)).isEqualTo("mine");
        }
        assertThat(rig.b.host().adapter().liveObjects()).isEqualTo(before);
    }

    @Test
    void eachStepShowsInTheTrace() {
        List<Event> events = rig.record(Topic.SERVICE, Event.class);
        try (AuthorizationKeys keys = new AuthorizationKeys(rig.b.device(), options())) {
            ProtectionTag tag = keys.scalableTag(0x2a);
            assertThat(keys.keyFile()).isEqualTo(folder.resolve("node")).exists();
            HostBuffer buffer = rig.b.device().allocate(100);
            tag.registrations().register(buffer.whole()).close();
            tag.publish(tag.registrations().register(buffer.slice(1, 2)), 3)
                    .registration()
                    .close();
            buffer.close();
            rig.b.device().queueMemory().addPool(1, 8192);
            rig.b.device().createCq(new CqOptions(4).pool(1));
        }
        assertThat(events.stream().map(Event::summary).collect(Collectors.joining("\n")))
                .containsSubsequence(
                        "tag 0x2a opened",
                        "read-write cache miss",
                        "read-write cache hit",
                        "portable key 0x3 published, slot 3",
                        "withdrawn",
                        "cache invalidated",
                        "pool 1: 8192 bytes added",
                        "4096 bytes taken, 4096 of 8192",
                        "tag 0x2a closed");
    }

    private AuthorizationOptions options() {
        return new AuthorizationOptions().keyFolder(folder).keyFileName("node").limits(new KeyLimits(10, 3));
    }

    private static KeyedConnection connect(ProtectionTag from, ProtectionTag to) {
        KeyedConnection connection = from.createConnection();
        connection.connect(to.createConnection());
        return connection;
    }
}
