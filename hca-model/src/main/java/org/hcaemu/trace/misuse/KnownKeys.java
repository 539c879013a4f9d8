package org.hcaemu.trace.misuse;

import java.nio.ByteOrder;
import java.util.OptionalInt;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.DestroyMkeyIn;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.KeyRefused;

/** The keys that one adapter's commands have made, so that a key or an address that strays to a peer is recognised. */
final class KnownKeys {
    private record Known(int key, long start, long length) {}

    private final String host;
    private final Int2ObjectHashMap<Known> byIndex = new Int2ObjectHashMap<>();

    KnownKeys(String host) {
        this.host = host;
    }

    String host() {
        return host;
    }

    void onCommand(CommandExecuted command) {
        if (command.opcode() == CreateMkeyIn.OPCODE) {
            MkeyContext context =
                    CommandRules.input(command, new CreateMkeyIn()).memoryKeyMkeyEntry();
            int index = CommandRules.output(command, new CreateMkeyOut()).mkeyIndex();
            MemoryKey key = new MemoryKey().allocate().index(index).variant(context.mkey7_0());
            byIndex.put(
                    index,
                    new Known(
                            key.buffer().getInt(0, ByteOrder.BIG_ENDIAN),
                            KeyRefused.firstAddress(context),
                            context.len()));
        } else if (command.opcode() == DestroyMkeyIn.OPCODE) {
            byIndex.remove(CommandRules.input(command, new DestroyMkeyIn()).mkeyIndex());
        }
    }

    void clear() {
        byIndex.clear();
    }

    /** Whether a key has this one's index. The variant byte is left out, since UMRs change it. */
    boolean has(int key) {
        return byIndex.containsKey(MemoryKey.indexIn(key));
    }

    /** Whether these bytes lie in the range that a key with this one's index was made with. */
    boolean covers(int key, long address, long length) {
        Known known = byIndex.get(MemoryKey.indexIn(key));
        return known != null && KeyRules.covers(known.start, known.length, address, length);
    }

    /** A key whose range holds this address. Keys that count from 0 say nothing about whose an address is. */
    OptionalInt keyOver(long address) {
        return byIndex.values().stream()
                .filter(known -> known.start != 0 && Long.compareUnsigned(address - known.start, known.length) < 0)
                .mapToInt(Known::key)
                .min();
    }
}
