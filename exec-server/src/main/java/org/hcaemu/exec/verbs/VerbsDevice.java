package org.hcaemu.exec.verbs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.FileId;
import org.hcaemu.exec.process.Call;
import org.hcaemu.exec.process.Iommu;
import org.hcaemu.exec.process.OpenFiles;

/** One adapter's verbs device, with what its contexts share. */
public final class VerbsDevice {
    public static final int MAJOR = 231;
    public static final int FIRST_MINOR = 192;

    final Card card;
    final Iommu iommu;
    final OpenFiles files;
    final Map<FileId, XrcDomainObject.Shared> xrcDomains = new HashMap<>();
    final Set<UserContext> contexts = new LinkedHashSet<>();

    final List<RateObject> rates = new ArrayList<>();
    private final Methods methods;

    public VerbsDevice(Card card, Iommu iommu, OpenFiles files) {
        this.card = card;
        this.iommu = iommu;
        this.files = files;
        methods = new Methods();
    }

    public void open(Call call) {
        UserContext context = new UserContext(this, methods);
        contexts.add(context);
        call.give(context.pages.open(), 0);
    }

    /** How many contexts are open. */
    public int contexts() {
        return contexts.size();
    }

    /** Brings the clock pages of all contexts up to date. */
    public void tick() {
        if (!contexts.isEmpty()) {
            long cycles = card.cycles();
            for (UserContext context : contexts) {
                context.pages.tick(cycles);
            }
        }
    }
}
