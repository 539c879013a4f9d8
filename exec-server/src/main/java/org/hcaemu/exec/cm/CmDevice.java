package org.hcaemu.exec.cm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Steppable;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.process.Call;
import org.hcaemu.exec.process.OpenFiles;
import org.hcaemu.host.Rollback;
import org.hcaemu.prm.wire.CmAttribute;
import org.hcaemu.prm.wire.CmIds;
import org.jspecify.annotations.Nullable;

/** The connection manager of all adapters. It takes their QP1s when a process first opens it. */
public final class CmDevice implements Steppable {
    public static final int MAJOR = 10;
    public static final int MINOR = 121;

    final OpenFiles files;
    final Alarms alarms;
    final Bindings bindings;
    final SplittableRandom random;
    final Int2ObjectHashMap<CmId> ids = new Int2ObjectHashMap<>();

    private final List<Card> cards;
    private final List<Gsi> ports = new ArrayList<>();
    private final Int2ObjectHashMap<Connection> connections = new Int2ObjectHashMap<>();
    /** The connections that peers have asked for, so that a repeated request makes no second one. */
    private final Map<Asker, Connection> asked = new HashMap<>();

    private int lastHandle;
    private int lastGroup;

    private record Asker(Gsi.Link link, int id) {}

    public CmDevice(List<Card> cards, OpenFiles files, NanoClock clock, long seed) {
        this.cards = cards;
        this.files = files;
        alarms = new Alarms(clock);
        random = new SplittableRandom(seed ^ cards.get(0).guid());
        bindings = new Bindings(random);
    }

    /** Starts to answer requests, if only by refusing them. */
    public void start() {
        while (ports.size() < cards.size()) {
            ports.add(Rollback.allOrNothing(made -> new Gsi(cards.get(ports.size()), this::receive, made)));
        }
    }

    public void open(Call call) {
        start();
        call.give(new CmFile(this).reader(), 0);
    }

    @Override
    public int doWork() {
        int work = alarms.doWork();
        for (int i = 0; i < ports.size(); i++) {
            work += ports.get(i).doWork();
        }
        return work;
    }

    @Override
    public long nextDeadline() {
        return alarms.nextDeadline();
    }

    /** Returns the handle of a new ID. librdmacm indexes an array by it, so handles stay small. */
    int add(CmId id) {
        do {
            lastHandle = (lastHandle + 1) % Math.max(Short.MAX_VALUE, 2 * ids.size());
        } while (ids.containsKey(lastHandle));
        ids.put(lastHandle, id);
        return lastHandle;
    }

    int nextGroup() {
        return ++lastGroup;
    }

    /** Returns a connection's number in messages. */
    int add(Connection connection) {
        int number = random.nextInt();
        while (number == 0 || connections.containsKey(number)) {
            number = random.nextInt();
        }
        connections.put(number, connection);
        return number;
    }

    void remove(Connection connection) {
        connections.remove(connection.localId);
        asked.remove(new Asker(connection.link, connection.remoteId), connection);
    }

    /** The port that has an address. {@code ::1} stands for the first. */
    @Nullable
    Gsi portOf(IpEndpoint address) {
        return address.isIpv6Loopback()
                ? firstPort()
                : ports.stream()
                        .filter(port -> port.card.gidIndex(address.ip()) >= 0)
                        .findFirst()
                        .orElse(null);
    }

    Gsi firstPort() {
        return ports.get(0);
    }

    private void receive(Gsi.Link link, Mad mad) {
        int kind = mad.header.attributeId();
        CmIds named = mad.body(new CmIds());
        Connection known =
                switch (kind) {
                    case CmAttribute.REQ, CmAttribute.SIDR_REQ -> asked.get(new Asker(link, named.localCommId()));
                    case CmAttribute.SIDR_REP -> connections.get(named.localCommId());
                    // Who gives up before any answer has come does not know the other end's number.
                    default ->
                        named.remoteCommId() == 0
                                ? asked.get(new Asker(link, named.localCommId()))
                                : connections.get(named.remoteCommId());
                };
        if (known != null && known.link.peer().equals(link.peer())) {
            known.receive(mad);
        } else if (kind == CmAttribute.REQ || kind == CmAttribute.SIDR_REQ) {
            Connection created = IncomingRequest.admit(this, link, mad);
            if (created != null) {
                asked.put(new Asker(link, named.localCommId()), created);
            }
        } else if (kind == CmAttribute.DREQ) {
            link.send(new Mad(CmAttribute.DREP, mad.header.transactionId(), named.remoteCommId(), named.localCommId()));
        }
    }
}
