package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.hcaemu.system.SharedFiles;

/** Holds the adapter's {@code ibv_devinfo -v} against that of a real ConnectX-5. */
final class DeviceListing {
    private static final String ABSENT = "absent";
    private static final String PAGED_ATOMICS = "atomics can wait for a page too";

    /** What the adapter's listing has where the card's has something else. */
    private record Difference(String key, String value, String reason) {}

    private static final List<Difference> DIFFERENCES = List.of(
            new Difference("fw_ver", "16.35.4030", "the card had older firmware"),
            new Difference(
                    "max_qp_wr",
                    "8192",
                    "both advertise 2^15 WQEBBs; newer kernels report how many of the largest WQEs fit"),
            new Difference(
                    "device_cap_flags",
                    "0x25321c24",
                    "no path migration (0x10), and no count of P_Key violations (0x2)"),
            new Difference(
                    "device_cap_flags_ex",
                    "0x425321C24",
                    "the same two, and no padding of writes to a cache line (bit 36)"),
            new Difference(
                    "rc_odp_caps",
                    "SUPPORT_SEND SUPPORT_RECV SUPPORT_WRITE SUPPORT_READ SUPPORT_ATOMIC SUPPORT_SRQ",
                    PAGED_ATOMICS),
            new Difference(
                    "xrc_odp_caps",
                    "SUPPORT_SEND SUPPORT_WRITE SUPPORT_READ SUPPORT_ATOMIC SUPPORT_SRQ",
                    PAGED_ATOMICS),
            new Difference(
                    "raw packet caps",
                    "C-VLAN stripping offload Scatter FCS offload IP csum offload",
                    "a frame that finds no WQE is dropped at once, so there is no delay drop"),
            new Difference("max_wq_type_rq", "262144", "context memory holds fewer RQs than even this"),
            new Difference("qp_rate_limit_max", "100000000kbps", "that card's port ran at 25 Gb/s"),
            new Difference("num_comp_vectors", "2", "Linux takes one for each CPU"));

    private DeviceListing() {}

    static void holdAgainstTheCard(String listing) {
        Map<String, String> differences = new TreeMap<>();
        for (String line :
                SharedFiles.text("hardware/more/cx5-devinfo.txt").lines().toList()) {
            String[] parts = line.split(": ", 2);
            String ours = valueOf(parts[0], listing);
            if (!ours.equals(parts.length == 1 ? "" : parts[1].replace(",", ""))) {
                differences.put(parts[0], ours);
            }
        }
        assertThat(differences)
                .isEqualTo(DIFFERENCES.stream().collect(Collectors.toMap(Difference::key, Difference::value)));
    }

    /** What follows a key on its line, or else the flags that are listed below it. */
    private static String valueOf(String key, String listing) {
        Matcher found = Pattern.compile(
                        "(?m)^\\s*" + Pattern.quote(key) + "(?::|$)[ \\t]*(.*)((?:\\n\\t{5}[^:\\n]+$)*)")
                .matcher(listing);
        if (!found.find()) {
            return ABSENT;
        }
        return found.group(found.group(1).isEmpty() ? 2 : 1).strip().replaceAll("\\s+", " ");
    }
}
