package org.hcaemu.system.services;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.hcaemu.host.messaging.MessageEndpoint;
import org.hcaemu.host.messaging.MessageOptions;
import org.hcaemu.host.messaging.Transfer;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.system.verbs.VerbsRig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A transfer that does not end says what it waits for. */
class ServiceStallsTest {
    private final VerbsRig rig = new VerbsRig();

    @AfterEach
    void nothingIsLeftOrMisused() {
        rig.close();
    }

    private static MessageEndpoint endpoint(VerbsRig.Side side) {
        return new MessageEndpoint(new Registrations(side.pd(), CachePolicy.internal()), new MessageOptions());
    }

    @Test
    void aLargeSendWaitsForItsReceiveAndAReceiveForItsMessage() {
        MessageEndpoint sender = endpoint(rig.a);
        sender.connect(endpoint(rig.b));
        Transfer send = sender.send(rig.a.memory().slice(0, 60_000));
        assertThatThrownBy(send::await).hasMessageContaining("the peer has posted no receive");

        Transfer receive = sender.receive(rig.a.memory().slice(60_000, 8));
        assertThatThrownBy(receive::await).hasMessageContaining("no message has come");
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 2_000_000; i++) {
                        receive.status();
                    }
                })
                .hasMessageContaining("runUntilIdle()");
    }
}
