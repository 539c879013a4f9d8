package org.hcaemu.device;

import java.util.List;
import java.util.Map;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Mmio;
import org.hcaemu.device.command.Capabilities;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandQueue;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Lifecycle;
import org.hcaemu.device.command.ReservedQpNumbers;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.ethernet.Ethernet;
import org.hcaemu.device.management.Management;
import org.hcaemu.device.memory.DeviceMemory;
import org.hcaemu.device.memory.DeviceMemoryWindow;
import org.hcaemu.device.memory.FirmwareWrites;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Mkeys;
import org.hcaemu.device.memory.Placements;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.port.Vport;
import org.hcaemu.device.queue.CompletionQueues;
import org.hcaemu.device.queue.CounterSets;
import org.hcaemu.device.queue.CqProbe;
import org.hcaemu.device.queue.Doorbells;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.Flushing;
import org.hcaemu.device.queue.ReceiveRings;
import org.hcaemu.device.queue.SendRings;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.device.queue.TagQueues;
import org.hcaemu.device.queue.Uars;
import org.hcaemu.device.transport.DctProbe;
import org.hcaemu.device.transport.QpAssembler;
import org.hcaemu.device.transport.QpCommands;
import org.hcaemu.device.transport.QpProbe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.trace.FunctionStopped;
import org.hcaemu.trace.Topic;

/** What the firmware keeps: the function's stage and capabilities, and its objects, which a teardown drops. */
final class HcaFunction implements CommandQueue.Firmware {
    /** All that commands have created, and the commands themselves. */
    private record Contents(
            Inventory inventory,
            CommandTable commands,
            Domains domains,
            EventQueues eqs,
            CompletionQueues cqs,
            QpCommands qps,
            Flushing flushing,
            Mmio deviceMemory,
            Doorbells doorbells) {}

    private final AdapterConfig config;
    private final Engine engine;
    private final Interrupts interrupts;
    private final Port port;
    private final CommandQueue commandQueue;
    private Capabilities capabilities;
    private Lifecycle lifecycle;
    private Contents contents;

    HcaFunction(AdapterConfig config, Engine engine, Interrupts interrupts, Port port) {
        this.config = config;
        this.engine = engine;
        this.interrupts = interrupts;
        this.port = port;
        commandQueue = new CommandQueue(engine, this);
        powerOn();
    }

    CommandQueue commandQueue() {
        return commandQueue;
    }

    Doorbells doorbells() {
        return contents.doorbells();
    }

    Mmio deviceMemory() {
        return contents.deviceMemory();
    }

    Map<String, Integer> liveObjects() {
        return contents.inventory().liveObjects();
    }

    List<QpProbe> qps() {
        return QpProbe.of(contents.qps().table());
    }

    List<DctProbe> dcts() {
        return contents.qps().dcts();
    }

    List<CqProbe> cqs() {
        return CqProbe.of(contents.cqs());
    }

    boolean isRunning() {
        return lifecycle.stage() == CommandTable.Stage.RUNNING;
    }

    int pollFailedQueues() {
        return contents.flushing().poll();
    }

    void reset() {
        stop(true);
        commandQueue.reset();
        powerOn();
    }

    @Override
    public void execute(Command command) {
        contents.cqs().settle();
        contents.domains().requireSender(command);
        contents.commands().run(command, lifecycle.stage());
    }

    @Override
    public int checksumMode() {
        return capabilities.checksumMode();
    }

    @Override
    public boolean completesByEvent() {
        return contents.eqs().anyTakes(EventType.CMD);
    }

    @Override
    public void completionEvent(int slots) {
        contents.eqs().commandsCompleted(slots);
    }

    private void powerOn() {
        capabilities = new Capabilities(Advertised.maximum(config.link()));
        lifecycle = new Lifecycle(capabilities, port::start, this::tearDown);
        contents = assemble(capabilities, lifecycle);
    }

    private void tearDown() {
        stop(false);
        contents = assemble(capabilities, lifecycle);
    }

    private void stop(boolean reset) {
        engine.scheduler().clear();
        contents.flushing().forgetAll();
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
        DeviceMemory onCard = new DeviceMemory(inventory, commands);
        Mkeys keys = new Mkeys(inventory, commands, domains, onCard, placements);
        KeyedMemory memory = new KeyedMemory(engine, keys);
        Umr umr = new Umr(keys, memory, domains, inventory);
        Uars uars = new Uars(inventory, commands);
        EventQueues eqs = new EventQueues(engine, interrupts, inventory, commands, placements, uars);
        CompletionQueues cqs = new CompletionQueues(engine, inventory, commands, placements, uars, eqs);
        Flushing flushing = new Flushing(engine);
        SendRings sendRings = new SendRings(engine, memory);
        ReceiveRings receiveRings = new ReceiveRings(engine, memory, flushing);
        SharedReceiveQueues srqs = new SharedReceiveQueues(inventory, commands, domains, placements, receiveRings, cqs);
        CounterSets counters = new CounterSets(inventory, commands, engine.awkward());
        Vport vport = new Vport(engine, commands, port, eqs, config.mac());
        Management.add(engine, inventory, commands, eqs, port, config.mac(), new FirmwareWrites(keys, memory));
        QpAssembler assembler = new QpAssembler(engine, domains, placements, uars, eqs, cqs, srqs, counters);
        QpCommands qps =
                new QpCommands(inventory, commands, chosen, assembler, vport, memory, umr, sendRings, receiveRings);
        new ReservedQpNumbers(inventory, qps.table()).addTo(commands);
        if (config.link() == LinkLayer.ETHERNET) {
            Ethernet ethernet = new Ethernet(engine, inventory, commands, domains, eqs, vport, qps.table());
            ethernet.addSendQueues(placements, uars, cqs, sendRings, memory, umr);
            ethernet.addReceiveQueues(placements, cqs, srqs, counters, receiveRings);
        } else {
            new TagQueues(srqs).addTo(commands);
        }
        return new Contents(
                inventory,
                commands,
                domains,
                eqs,
                cqs,
                qps,
                flushing,
                new DeviceMemoryWindow(onCard, engine.trace()),
                new Doorbells(engine, uars, sendRings, eqs, cqs));
    }
}
