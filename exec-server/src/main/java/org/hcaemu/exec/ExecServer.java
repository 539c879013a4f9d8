package org.hcaemu.exec;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Steppable;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.cm.CmDevice;
import org.hcaemu.exec.launch.CannotLaunch;
import org.hcaemu.exec.launch.Inheritance;
import org.hcaemu.exec.launch.Keeper;
import org.hcaemu.exec.launch.NativeParts;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.Reactor;
import org.hcaemu.exec.process.Call;
import org.hcaemu.exec.process.CallRefused;
import org.hcaemu.exec.process.Client;
import org.hcaemu.exec.process.Iommu;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.exec.process.OpenFiles;
import org.hcaemu.exec.process.SystemCalls;
import org.hcaemu.exec.verbs.VerbsDevice;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.testbed.Rack;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.Rule;
import org.hcaemu.wire.WirePort;
import org.jspecify.annotations.Nullable;

/** Adapters, and a kernel for the processes of one command. It has one thread, which is the caller's. */
public final class ExecServer implements AutoCloseable {
    /** The most adapters: as many as Linux has fixed device numbers for. */
    public static final int MOST_ADAPTERS = 32;

    private static final int PR_SET_TIMERSLACK = 29;
    private static final int RLIMIT_NOFILE = 7;
    /** While the adapters are busy, calls wait this long at most. */
    private static final long CALL_INTERVAL = TimeUnit.MICROSECONDS.toNanos(50);

    private static final long FIRST_SWEEP = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SLOWEST_SWEEP = TimeUnit.MILLISECONDS.toNanos(500);
    /** The steps that work gets to finish before a call that follows it, or before the end. */
    private static final int SETTLING_STEPS = 64;

    private final NanoClock clock;
    private final long seed;
    private final Trace trace;
    private final Consumer<Finding> findings;
    private final Consumer<String> warnings;
    private final Reactor reactor = new Reactor();
    private final OpenFiles files = new OpenFiles(reactor);
    private final Iommu iommu = new Iommu(this::onStaleDma);
    private final Wiring wiring;
    private final Pace pace = new Pace();
    private final List<Card> cards = new ArrayList<>();
    private final List<VerbsDevice> verbs = new ArrayList<>();
    private final Map<Gid, Long> linkAddresses = new HashMap<>();
    private final List<Steppable> services = new ArrayList<>();
    private @Nullable Client caller;
    private boolean attached;
    private boolean staleReadInStep;
    private long nextSweep = Steppable.NEVER;
    private long sweepInterval;

    /**
     * A server on an empty rack that runs in real time.
     *
     * @param findings takes the mistakes that only the server can see
     * @param warnings takes what the user must hear at once
     */
    public ExecServer(Rack rack, long seed, Consumer<Finding> findings, Consumer<String> warnings) {
        this.seed = seed;
        clock = rack;
        trace = rack.trace();
        this.findings = findings;
        this.warnings = warnings;
        wiring = new Wiring(rack, iommu);
    }

    /** Fails unless this is a machine that the server can run on. */
    public static void requireSupportedMachine() {
        String machine = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        if (!Set.of("Linux on amd64", "Linux on aarch64").contains(machine)) {
            throw new CannotLaunch(
                    "exec needs Linux on x86-64 or 64-bit Arm, not " + machine + "; run it in a container");
        }
        try {
            if (Libc.getpagesize() != Libc.PAGE) {
                throw new CannotLaunch("exec needs a kernel with pages of 4 KiB; use a guest");
            }
        } catch (UnsatisfiedLinkError e) {
            throw new CannotLaunch(
                    "exec cannot load JNA's library; set XDG_CACHE_HOME to a folder from which programs may run");
        }
    }

    /**
     * Adds the next adapter, and brings it up.
     *
     * @param beforeBringUp gets its slot first, to watch it or to inject faults
     */
    public void addAdapter(String name, AdapterConfig config, Gid address, Consumer<Wiring.Slot> beforeBringUp) {
        Wiring.Slot slot = wiring.add(name, config);
        beforeBringUp.accept(slot);

        Card card = new Card(name, cards.size(), slot, trace.from(name), address, linkAddresses);
        cards.add(card);
        verbs.add(new VerbsDevice(card, iommu, files));
    }

    /** Joins the switch to an outside network. */
    public <T extends WirePort & Steppable> void attach(String name, T port) {
        wiring.attach(name, port);
        attached = true;
    }

    /** Adds something to step in turn with the adapters. */
    public void add(Steppable service) {
        services.add(service);
    }

    /** Tells the server, from any thread, that an attached port or a service has work. */
    public void wake() {
        reactor.wake();
    }

    /**
     * Adds the process to a finding: its object's owner, or else the one that calls. Returns null for one that shows
     * only that memory is not pinned here, as when a process has just died.
     */
    public @Nullable Finding revise(Finding finding) {
        String object = finding.object();
        Client owner = cards.stream()
                .filter(card -> card.name().equals(finding.host()))
                .map(card -> card.queues().ownerOf(object))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(object.startsWith("command ") ? caller : null);
        if ((owner != null && owner.isDead()) || (finding.rule() == Rule.MKEY_VIOLATION && staleReadInStep)) {
            return null;
        }
        return owner == null
                ? finding
                : new Finding(finding.rule(), finding.host(), object + " of " + owner, finding.seen(), finding.parts());
    }

    /**
     * Runs a command, and serves its processes until all have ended.
     *
     * @param furnish gets the run's private folder first, whose {@code bin} is on the command's PATH
     */
    public Keeper.Ending run(NativeParts parts, Inheritance inherited, List<String> command, Consumer<Path> furnish) {
        CmDevice cm = new CmDevice(cards, files, clock, seed);
        services.add(cm);
        if (attached) {
            cards.forEach(card -> card.neighbours().startArp());
            cm.start();
        }
        Keeper keeper = new Keeper(parts, inherited, command, reactor);
        Sysfs.write(keeper.folder(), cards);
        new SystemCalls(reactor, files, new Entry(cm)).listen(keeper.folder().resolve("socket"));
        furnish.accept(keeper.folder());
        keeper.start();
        tuneProcess();
        Keeper.Ending ending = serve(keeper);
        reactor.poll(0);
        files.sweep();
        settle();
        return ending;
    }

    /** The command has been started, so it inherits neither the exact naps nor the room for many channels. */
    private static void tuneProcess() {
        Libc.prctl(PR_SET_TIMERSLACK, 1, 0, 0, 0);
        long[] limits = new long[2];
        Libc.getrlimit(RLIMIT_NOFILE, limits);
        Libc.setrlimit(RLIMIT_NOFILE, new long[] {limits[1], limits[1]});
    }

    private Keeper.Ending serve(Keeper keeper) {
        long nextCalls = 0;
        Keeper.Ending ending;
        while ((ending = keeper.ending()) == null) {
            int work = step();
            long now = clock.nanoTime();
            if (work > 0) {
                pace.worked(now);
            }
            long nap = work > 0 ? 0 : Math.min(napFrom(now), nextDeadline() - now);
            if (nap > 0 || now >= nextCalls) {
                nextCalls = now + CALL_INTERVAL;
                serveCalls(nap);
            }
        }
        return ending;
    }

    private long napFrom(long now) {
        boolean queuesExist = false;
        int contexts = 0;
        for (int i = 0; i < cards.size(); i++) {
            queuesExist |= cards.get(i).doorbells().areInUse();
            contexts += verbs.get(i).contexts();
        }
        return pace.nap(now, queuesExist, contexts);
    }

    private void serveCalls(long patience) {
        int ready = reactor.poll(patience);
        long now = clock.nanoTime();
        if (ready > 0) {
            pace.worked(now);
        }
        if (now >= nextSweep) {
            sweepInterval = Math.min(2 * sweepInterval, SLOWEST_SWEEP);
            nextSweep = now + sweepInterval;
            files.sweep();
        }
        for (int i = 0; i < verbs.size(); i++) {
            verbs.get(i).tick();
        }
    }

    private int step() {
        staleReadInStep = false;
        int work = 0;
        for (int i = 0; i < cards.size(); i++) {
            work += cards.get(i).doWork();
        }
        for (int i = 0; i < services.size(); i++) {
            work += services.get(i).doWork();
        }
        return work + wiring.doWork();
    }

    private void settle() {
        int steps = 0;
        while (steps < SETTLING_STEPS && step() > 0) {
            steps++;
        }
    }

    private long nextDeadline() {
        long deadline = Math.min(nextSweep, wiring.nextDeadline());
        for (int i = 0; i < services.size(); i++) {
            deadline = Math.min(deadline, services.get(i).nextDeadline());
        }
        return deadline;
    }

    /** No event tells when a file's last holder lets go of it, so the server looks: soon, and then seldom. */
    private void sweepSoon() {
        sweepInterval = FIRST_SWEEP;
        nextSweep = clock.nanoTime() + FIRST_SWEEP;
    }

    private void onStaleDma(Mapping mapping, boolean write, long address, int length) {
        staleReadInStep |= !write;
        String seen = "the adapter " + (write ? "writes " : "reads ") + length + " bytes at 0x"
                + Long.toHexString(address) + ", which the process has unmapped or protected since it registered them";
        findings.accept(new Finding(Rule.UNMAPPED_WHILE_REGISTERED, mapping.host(), mapping.object(), seen, List.of()));
    }

    @Override
    public void close() {
        reactor.close();
    }

    /** Where the calls of processes lead. */
    private final class Entry implements SystemCalls.Kernel {
        private final CmDevice cm;
        private boolean denialTold;
        private boolean exhaustionTold;

        Entry(CmDevice cm) {
            this.cm = cm;
        }

        @Override
        public void open(Call call, String name) {
            for (int i = 0; i < verbs.size(); i++) {
                if (name.equals("uverbs" + i)) {
                    verbs.get(i).open(call);
                    return;
                }
            }
            if (!name.equals("rdma_cm")) {
                throw new Errno(Errno.ENOENT, "there is no /dev/infiniband/" + name);
            }
            cm.open(call);
        }

        @Override
        public void enter(Client client) {
            if (cards.stream().mapToInt(card -> card.doorbells().forward()).sum() > 0) {
                settle();
            }
            iommu.settle();
            caller = client;
        }

        @Override
        public void leave() {
            caller = null;
        }

        @Override
        public void closed() {
            sweepSoon();
        }

        @Override
        public void refused(CallRefused refusal) {
            if (trace.wants(Topic.FAULT)) {
                trace.from("kernel").emit(refusal);
            }
        }

        @Override
        public void exhausted() {
            if (!exhaustionTold) {
                exhaustionTold = true;
                warnings.accept("the server has run out of descriptors, so calls fail; raise the hard limit that"
                        + " `ulimit -Hn` shows, to at least four for each process and one for each channel");
            }
        }

        @Override
        public void denied(Client client) {
            if (!denialTold) {
                denialTold = true;
                warnings.accept("the kernel denies access to the memory of " + client + ", so it gets no adapter; allow"
                        + " process_vm_readv (kernel.yama.ptrace_scope of 0 or 1, or a container's"
                        + " SYS_PTRACE), and keep the program's user and its PR_SET_DUMPABLE, or use a guest");
            }
        }
    }
}
