package org.hcaemu.cli.serve;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.nio.file.Path;
import java.util.List;

/** What a user pastes into QEMU's command line to reach the adapters. */
final class QemuArguments {
    private QemuArguments() {}

    static String describe(List<Path> sockets) {
        if (sockets.isEmpty()) {
            return "Switching. Ctrl-C stops.";
        }
        StringBuilder text = new StringBuilder(
                        "Serving. Ctrl-C stops. Give QEMU (10.1 or later) memory that it can share:\n")
                .append("  -machine q35,memory-backend=ram -object memory-backend-memfd,id=ram,share=on,size=2G");
        for (int i = 0; i < sockets.size(); i++) {
            String path = new String(JsonStringEncoder.getInstance()
                    .quoteAsString(sockets.get(i).toAbsolutePath().toString()));
            // QEMU gives a reply only 5 s by default, and a busy host can take longer.
            String device = "{\"driver\":\"vfio-user-pci\",\"x-msg-timeout\":120000,\"bus\":\"rp" + i
                    + "\",\"socket\":{\"type\":\"unix\",\"path\":\"" + path + "\"}}";
            text.append("\nand for hca" + i + ":\n  -device pcie-root-port,id=rp" + i + ",chassis=" + (i + 1))
                    .append(" -device '" + device.replace("'", "'\\''") + "'");
        }
        return text.toString();
    }
}
