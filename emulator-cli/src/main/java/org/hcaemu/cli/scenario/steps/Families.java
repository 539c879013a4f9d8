package org.hcaemu.cli.scenario.steps;

import java.util.List;
import org.hcaemu.cli.scenario.Vocabulary;

/** Every family of steps and declarations. Released scenarios use their words, so words are only ever added. */
public final class Families {
    public static final Vocabulary VOCABULARY = new Vocabulary(List.of(
            new ControlSteps(),
            new Buffers(),
            new MemoryKeys(),
            new DeviceMemories(),
            new ReservedRanges(),
            new TrafficSteps(),
            new Pools(),
            new CompletionQueues(),
            new SharedQueues(),
            new QueuePairs(),
            new DcTargets(),
            new Connections(),
            new Posts(),
            new TagLists(),
            new SignatureSteps(),
            new Doorbells(),
            new EventSteps(),
            new ObjectSteps(),
            new MemorySteps(),
            new PagingSteps(),
            new Tags(),
            new MessageEndpoints(),
            new RawQueues(),
            new RawQueueSteps(),
            new Tirs(),
            new Flows(),
            new LinkSteps(),
            new AdapterFaultSteps(false),
            new CommandSteps(),
            new BusSteps(),
            new FrameSteps()));

    private Families() {}
}
