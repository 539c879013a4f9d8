package org.hcaemu.cli.run;

import java.io.IOException;
import org.hcaemu.cli.BadInput;
import org.hcaemu.cli.ExitStatus;
import org.hcaemu.cli.OutputFile;
import org.hcaemu.fabric.PcapWriter;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;

/** What listens to a run or a server on behalf of the {@link ObservationOptions}. */
public final class Observation {
    private final ObservationOptions options;
    private @Nullable PcapWriter capture;

    Observation(ObservationOptions options, Trace trace) {
        this.options = options;
        if (options.pcap != null) {
            OutputFile.check(options.pcap);
            try {
                capture = PcapWriter.capture(trace, options.pcap);
            } catch (IOException e) {
                throw BadInput.of("cannot write " + options.pcap, e);
            }
        }
    }

    /** Completes the files, and returns the exit status that what was observed calls for. It may be called again. */
    public synchronized int finish() {
        if (capture != null) {
            try {
                capture.close();
            } catch (IOException e) {
                throw BadInput.of("cannot write " + options.pcap, e);
            }
        }
        return ExitStatus.SUCCESS;
    }
}
