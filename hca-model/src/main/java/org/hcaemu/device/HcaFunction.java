package org.hcaemu.device;

import java.util.Map;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.device.command.Capabilities;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandQueue;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Lifecycle;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.ethernet.Ethernet;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Mkeys;
import org.hcaemu.device.memory.Placements;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Connector;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.queue.CompletionQueues;
import org.hcaemu.device.queue.CounterSets;
import org.hcaemu.device.queue.Doorbells;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.Flushing;
import org.hcaemu.device.queue.Queues;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.device.queue.Uars;
import org.hcaemu.device.transport.QpCommands;
import org.hcaemu.device.transport.Transport;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.trace.FunctionStopped;
import org.hcaemu.trace.Topic;

/** What the firmware keeps: the function's stage and capabilities, and its objects, which a teardown drops. */
final class HcaFunction implements CommandQueue.Firmware {
    /** All that commands have created, and the commands themselves. */
    private record Contents(
            Inventory inventory, CommandTable commands, Domains domains, Queues queues, Doorbells doorbells) {}

    private final AdapterConfig config;
    private final Engine engine;
    private final Interrupts interrupts;
    private final Connector connector;
    private final CommandQueue commandQueue;
    private Capabilities capabilities;
    private Lifecycle lifecycle;
    private Contents contents;

    HcaFunction(AdapterConfig config, Engine engine, Interrupts interrupts, Connector connector) {
        this.config = config;
        this.engine = engine;
        this.interrupts = interrupts;
        this.connector = connector;
        commandQueue = new CommandQueue(engine, this);
        powerOn();
    }

    CommandQueue commandQueue() {
        return commandQueue;
    }

    Doorbells doorbells() {
        return contents.doorbells();
    }

    Map<String, Integer> liveObjects() {
        return contents.inventory().liveObjects();
    }

    int pollFailedQueues() {
        return contents.queues().flushing().poll();
    }

    void reset() {
        stop(true);
        commandQueue.reset();
        powerOn();
    }

    @Override
    public void execute(Command command) {
        contents.queues().cqs().settle();
        contents.domains().requireSender(command);
        contents.commands().run(command, lifecycle.stage());
    }

    @Override
    public int checksumMode() {
        return capabilities.checksumMode();
    }

    @Override
    public boolean completesByEvent() {
        return contents.queues().eqs().anyTakes(EventType.CMD);
    }

    @Override
    public void completionEvent(int slots) {
        contents.queues().eqs().commandsCompleted(slots);
    }

    private void powerOn() {
        capabilities = new Capabilities(Advertised.MAXIMUM);
        lifecycle = new Lifecycle(capabilities, this::tearDown);
        contents = assemble(capabilities, lifecycle);
    }

    private void tearDown() {
        stop(false);
        contents = assemble(capabilities, lifecycle);
    }

    private void stop(boolean reset) {
        engine.scheduler().clear();
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new FunctionStopped(reset, liveObjects()));
        }
    }

    private Contents assemble(Capabilities chosen, Lifecycle life) {
        Inventory inventory = new Inventory(config.contextMemory(), config.ordinal(), engine.awkward());
        CommandTable commands = new CommandTable();
        life.addTo(commands);
        Domains domains = new Domains(inventory, commands);
        Placements placements = new Placements(inventory, commands);
        Mkeys keys = new Mkeys(inventory, commands, domains, placements);
        KeyedMemory memory = new KeyedMemory(engine, keys);
        Umr umr = new Umr(keys, memory, domains, inventory);
        Uars uars = new Uars(inventory, commands, memory);
        EventQueues eqs = new EventQueues(engine, interrupts, inventory, commands, placements, uars);
        CompletionQueues cqs = new CompletionQueues(engine, inventory, commands, placements, uars, eqs);
        SharedReceiveQueues srqs = new SharedReceiveQueues(engine, inventory, commands, domains, placements, uars, cqs);
        CounterSets counters = new CounterSets(inventory, commands);
        Queues queues = new Queues(placements, memory, uars, eqs, cqs, srqs, counters, new Flushing());
        Port port = new Port(engine, commands, connector, eqs, config.mac());
        Transport transport = new Transport(engine, queues, umr, port, chosen);
        QpCommands qps = new QpCommands(transport, inventory, commands, domains);
        Ethernet.install(engine, inventory, commands, domains, queues, umr, port, qps.table());
        return new Contents(inventory, commands, domains, queues, new Doorbells(engine, queues));
    }
}
