package org.hcaemu.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.junit.jupiter.api.Test;

/** Holds the schema against the offsets and constants that a C compiler measured in Linux's headers. */
class LayoutTablesTest {
    private record Listed(String name, int offset, int bits, int count) {
        int end() {
            return count == Field.OPEN_ENDED ? Integer.MAX_VALUE : offset + bits * count;
        }
    }

    /** Of these, the schema has every field that the tables list. */
    private static final Set<String> COMPLETE = Set.of("cqc", "eqc", "qpc", "mkc", "wqe_data_seg", "wqe_raddr_seg");

    /** Fields in bits that Linux 6.12 calls reserved, known from rdma-core or from the hardware's dumps. */
    private static final Pattern IN_RESERVED_BITS =
            Pattern.compile("uid|.*umem_(id|offset)|hw_error_syndrome|hw_syndrome_type"
                    + "|mmo|.*mmo_(max_size|qp)|rts2rts_qp_udp_sport|.*reserved_qpn.*|memic_.*_sizes"
                    + "|qpc_ext|ece|opt_param_mask_95_32|indirect_table|full_handshake|dci_stream_channel_id"
                    + "|sig_.*|sigerr_domain_and_sig_type|domain");

    private final Map<String, List<Listed>> fields = new HashMap<>();
    private final Map<String, Set<Integer>> sizes = new HashMap<>();

    private void readTable() {
        for (String[] row : SharedFiles.table("prm/layouts.tsv")) {
            int count = row[6].isEmpty() ? 1 : row[6].equals("*") ? Field.OPEN_ENDED : Integer.parseInt(row[6]);
            fields.computeIfAbsent(row[1], name -> new ArrayList<>())
                    .add(new Listed(row[3], Integer.parseInt(row[4]), Integer.parseInt(row[5]), count));
            sizes.computeIfAbsent(row[1], name -> new HashSet<>()).add(Integer.parseInt(row[2]));
        }
        // Linux declares the init segment twice, and only once with the timer.
        fields.get("initial_seg").addAll(fields.get("init_seg"));
    }

    @Test
    void everyStructureThatLinuxHasLiesWhereLinuxHasIt() {
        readTable();
        List<String> wrong = new ArrayList<>();
        int compared = 0;
        for (Structure structure : Layouts.all()) {
            String linux = structure.linuxName();
            if (linux != null && !sizes.getOrDefault(linux, Set.of()).contains(structure.size() * Byte.SIZE)) {
                wrong.add(structure + " has " + structure.size() * Byte.SIZE + " bits, and Linux " + sizes.get(linux));
            } else if (linux != null) {
                for (Field field : structure.fields()) {
                    compared++;
                    if (!agrees(field, fields.get(linux))) {
                        wrong.add(structure + "." + field + " at bit " + field.bitOffset());
                    }
                }
            }
        }
        assertThat(wrong).isEmpty();
        assertThat(compared).isGreaterThan(1000);
    }

    @Test
    void theContextsLackNoField() {
        readTable();
        for (String name : COMPLETE) {
            assertThat(Layouts.find(name).fields().stream().map(Field::name))
                    .as(name)
                    .containsAll(fields.get(name).stream().map(Listed::name).toList());
        }
    }

    @Test
    void everyConstantThatLinuxHasIsLinuxs() {
        Map<String, Long> constants = new HashMap<>();
        SharedFiles.table("prm/constants.tsv")
                .forEach(row -> constants.put(row[0], Long.parseUnsignedLong(row[1].substring(2), 16)));
        for (Enumeration enumeration : Layouts.enumerations()) {
            if (enumeration.linuxPrefix() != null) {
                assertThat(enumeration.values())
                        .as(enumeration.name())
                        .filteredOn(value -> constants.containsKey(enumeration.linuxPrefix() + value.name()))
                        .isNotEmpty()
                        .allSatisfy(value -> assertThat(value.number())
                                .as(value.name())
                                .isEqualTo(constants.get(enumeration.linuxPrefix() + value.name())));
            }
        }
    }

    /**
     * A field with a listed name is that field, or the part of it that is left where the schema splits a word. Any
     * other lies within one listed field, or is listed ones joined together.
     */
    private static boolean agrees(Field field, List<Listed> listed) {
        Listed ours = new Listed(field.name(), field.bitOffset(), field.bitWidth(), field.count());
        List<Listed> namesakes = listed.stream()
                .filter(other -> other.name().equals(ours.name()))
                .toList();
        if (!namesakes.isEmpty()) {
            return namesakes.stream().anyMatch(other -> same(ours, other) || isRestOfWord(ours, other));
        }
        boolean within =
                listed.stream().anyMatch(other -> other.offset() <= ours.offset() && ours.end() <= other.end());
        boolean joined = listed.stream().anyMatch(other -> other.offset() == ours.offset())
                && listed.stream().anyMatch(other -> other.end() <= ours.end() && ours.end() - other.end() < 16);
        boolean reserved =
                listed.stream().noneMatch(other -> other.offset() < ours.end() && ours.offset() < other.end());
        return within
                || joined
                || (reserved && IN_RESERVED_BITS.matcher(ours.name()).matches());
    }

    private static boolean same(Listed ours, Listed other) {
        return ours.offset() == other.offset() && ours.end() == other.end();
    }

    /** Linux gives some whole words, whose low bits are the field that they are named for. */
    private static boolean isRestOfWord(Listed ours, Listed other) {
        return other.bits() % Integer.SIZE == 0
                && other.count() == 1
                && ours.end() == other.end()
                && ours.bits() < other.bits();
    }

    @Test
    void everyOpcodeThatDriversHaveHasItsName() {
        Pattern command = Pattern.compile("MLX5_CMD_OP(?:CODE)?_(?!MAX$|GENERAL_(?:START|END)$|MOD_)(.*)");
        Pattern work = Pattern.compile("MLX5_OPCODE_(?!TSO$)(.*)");
        int compared = 0;
        for (String table : List.of("prm/constants.tsv", "prm/constants-extra.tsv")) {
            for (String[] row : SharedFiles.table(table)) {
                boolean isCommand = row[0].startsWith("MLX5_CMD_");
                Matcher name = (isCommand ? command : work).matcher(row[0]);
                if (name.matches()) {
                    int opcode = Integer.decode(row[1]);
                    assertThat(isCommand ? CommandOpcode.nameOf(opcode) : WqeOpcode.nameOf(opcode))
                            .isEqualTo(name.group(1));
                    compared++;
                }
            }
        }
        assertThat(compared).isGreaterThan(200);
    }
}
