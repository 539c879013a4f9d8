package org.hcaemu.device.memory;

import java.util.Objects;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.DestroyMkeyIn;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.mkey.QuerySpecialContextsIn;
import org.hcaemu.prm.mkey.WideAccessMode;
import org.jspecify.annotations.Nullable;

/** The table of memory keys, and its commands. */
public final class Mkeys {
    private static final int MAX_PAGE_SHIFT = 62;

    /** The room that a signature format takes. */
    static final int BSF_OCTWORDS = Bsf.SIZE / Mkey.OCTWORD;

    /** The context memory that a decoded format takes. */
    private static final int FORMAT_BYTES = 256;

    final Psvs psvs;
    private final Inventory inventory;
    private final Domains domains;
    private final DeviceMemory deviceMemory;
    private final Placements placements;
    private final ObjectTable<Mkey> keys;

    public Mkeys(
            Inventory inventory,
            CommandTable commands,
            Domains domains,
            DeviceMemory deviceMemory,
            Placements placements) {
        this.inventory = inventory;
        this.domains = domains;
        this.deviceMemory = deviceMemory;
        this.placements = placements;
        int first = SpecialKeys.FIRST_INDEX;
        keys = inventory.tableForPeers("mkey", first, Limits.numbers(first, Limits.LOG_MKEYS));
        psvs = new Psvs(inventory, commands, domains);
        commands.add(CreateMkeyIn.OPCODE, this::create);
        commands.add(QueryMkeyIn.OPCODE, this::query);
        commands.add(
                DestroyMkeyIn.OPCODE,
                c -> keys.remove(c, c.input(new DestroyMkeyIn()).mkeyIndex()));
        commands.add(QuerySpecialContextsIn.OPCODE, SpecialKeys::query);
    }

    /** The context at a key's index, whatever its variant. */
    @Nullable
    Mkey find(int key) {
        return keys.find(MemoryKey.indexIn(key));
    }

    /** Whether a key's translations can work with this page size. */
    static boolean isValidPageShift(int mode, int shift) {
        boolean paged = mode == MkeyAccessMode.MTT || mode == MkeyAccessMode.KSM;
        return !paged || (shift <= MAX_PAGE_SHIFT && (mode == MkeyAccessMode.KSM || shift >= Limits.LOG_PAGE));
    }

    private void create(Command command) {
        CreateMkeyIn in = command.input(new CreateMkeyIn());
        CreateMkeyOut out = command.output(new CreateMkeyOut());
        MkeyContext context = in.memoryKeyMkeyEntry();
        Mkey key = new Mkey(context, domains.pds().resource(command, context.pd()));
        CommandFailure.refuseIf(key.mode > MkeyAccessMode.KSM && key.mode != WideAccessMode.MEMIC, "this access mode");
        Umem umem = null;
        long listBytes = 0;
        if (in.mkeyUmemValid()) {
            CommandFailure.refuseIf(key.mode != MkeyAccessMode.MTT || key.unbounded, "this access mode on a UMEM");
            Placement placement = placements.region(command, in.mkeyUmemId(), in.mkeyUmemOffset(), key.length);
            key.umemPages = placement.pages();
            umem = Objects.requireNonNull(placement.umem());
            key.inReadOnlyUmem = !umem.isWritable();
        } else if (key.mode == WideAccessMode.MEMIC) {
            key.onCard = deviceMemory.under(context);
            key.onCardOffset = (int) context.startAddr() - key.onCard.start;
        } else if (key.mode != MkeyAccessMode.PA) {
            listBytes = checkTranslations(command, in, key);
        }
        int formatBytes = checkFormatRoom(context, key, listBytes) ? FORMAT_BYTES : 0;
        inventory.requireRoom(listBytes * key.costPerByte() + ObjectTable.OBJECT_BYTES + formatBytes);
        keys.add(command, key, formatBytes);
        key.growTranslations((int) listBytes, inventory);
        key.translations.putBytes(0, in.buffer(), CreateMkeyIn.KLM_PAS_MTT_OFFSET, (int) listBytes);
        if (key.mode == MkeyAccessMode.MTT && !in.pgAccess()) {
            key.makePresent();
        }
        key.hold(key.protectionDomain);
        key.hold(umem);
        key.hold(key.onCard);
        out.mkeyIndex(key.number());
    }

    /** Whether the key has room for a signature format. Only a UMR brings one, and the translations with it. */
    private static boolean checkFormatRoom(MkeyContext context, Mkey key, long listBytes) {
        if (context.bsfOctwordSize() == 0 && !context.bsfEn()) {
            return false;
        }
        CommandFailure.requireRange("bsf_octword_size", context.bsfOctwordSize(), BSF_OCTWORDS, BSF_OCTWORDS);
        CommandFailure.refuseIf(key.mode != MkeyAccessMode.KLMS, "a signature format in this access mode");
        CommandFailure.refuseIf(listBytes > 0, "creating a signature key with its translations");
        return true;
    }

    /** Returns the bytes of translations that come with the command. */
    private static long checkTranslations(Command command, CreateMkeyIn in, Mkey key) {
        long room = key.context.translationsOctwordSize();
        if (key.mode != MkeyAccessMode.MTT) {
            int logMost = key.mode == MkeyAccessMode.KSM ? Limits.LOG_KSMS : Limits.LOG_KLMS;
            CommandFailure.requireRange("translations_octword_size", room, 0, 1L << logMost);
        }
        if (!key.free && !isValidPageShift(key.mode, key.pageShift)) {
            throw CommandFailure.badParameter("log_page_size is %d, outside 12 to 62", key.pageShift);
        }
        long given = in.translationsOctwordActualSize();
        CommandFailure.requireRange("translations_octword_actual_size", given, 0, room);
        // An odd number of MTTs may end in the middle of the last octword.
        long bytes = given * Mkey.OCTWORD;
        command.requireInput(CreateMkeyIn.SIZE + bytes - (key.mode == MkeyAccessMode.MTT ? Mtt.SIZE : 0));
        return Math.min(bytes, command.inputLength() - CreateMkeyIn.SIZE);
    }

    private void query(Command command) {
        Mkey key = keys.target(command, command.input(new QueryMkeyIn()).mkeyIndex());
        // Linux reads an indirect key's whole list back, to find the pages behind it.
        int at = QueryMkeyOut.BSF0_KLM0_PAS_MTT0_1_OFFSET;
        int shown = Math.min(key.translations.capacity(), Math.max(0, command.outputLength() - at));
        QueryMkeyOut out = command.output(new QueryMkeyOut(), Math.max(0, at + shown - QueryMkeyOut.SIZE));
        out.memoryKeyMkeyEntry().copy(key.context);
        out.mutableBuffer().putBytes(at, key.translations, 0, shown);
    }
}
