package org.hcaemu.subnet;

import java.util.function.IntFunction;
import org.hcaemu.prm.register.ClassPortInfo;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.register.PerformanceAttribute;
import org.hcaemu.prm.register.PerformanceMad;
import org.hcaemu.prm.register.PortCountersAttribute;
import org.hcaemu.prm.register.PortCountersExtended;
import org.jspecify.annotations.Nullable;

/** Answers the datagrams of performance management, which read a port's counters or clear them. */
public final class PerformanceAgent {
    private static final long MOST_32 = 0xffff_ffffL;

    /** A port, as its counters show it. */
    public interface Meter {
        /** Fills in the packets, and their bytes in dwords. */
        void traffic(PortCountersExtended counters);

        /** Fills in the errors. */
        void errors(PortCountersAttribute counters);

        /** Sets all of them to 0. */
        void clear();
    }

    private PerformanceAgent() {}

    /** Turns a request into its response. The function finds the port that it selects. */
    public static void answer(PerformanceMad mad, IntFunction<@Nullable Meter> ports) {
        mad.status(serve(mad, ports)).method(MadMethod.GET_RESPONSE);
    }

    /** A count as a counter of so many bits shows it, which stops at its largest value. */
    public static int saturate(long count, int bits) {
        return (int) Math.min(count, (1L << bits) - 1);
    }

    private static int serve(PerformanceMad mad, IntFunction<@Nullable Meter> ports) {
        if (mad.mgmtClass() != MadClass.PERFORMANCE || mad.classVersion() != Mads.VERSION) {
            return MadStatus.BAD_VERSION;
        }
        int data = mad.offset() + PerformanceMad.DATA_OFFSET;
        boolean gets = mad.method() == MadMethod.GET;
        if (gets && mad.attributeId() == PerformanceAttribute.CLASS_PORT_INFO) {
            new ClassPortInfo()
                    .wrap(mad.buffer(), data)
                    .clear()
                    .baseVersion(Mads.VERSION)
                    .classVersion(Mads.VERSION)
                    .extendedWidth(true);
            return MadStatus.OK;
        }
        boolean extended = mad.attributeId() == PerformanceAttribute.PORT_COUNTERS_EXTENDED;
        if (!(gets || mad.method() == MadMethod.SET)
                || !(extended || mad.attributeId() == PerformanceAttribute.PORT_COUNTERS)) {
            return MadStatus.UNSUPPORTED;
        }
        PortCountersExtended wide = new PortCountersExtended().wrap(mad.buffer(), data);
        int number = wide.portSelect();
        Meter port = ports.apply(number);
        if (port == null) {
            return MadStatus.BAD_VALUE;
        }
        if (!gets) {
            port.clear();
        }
        port.traffic(wide.clear().portSelect(number));
        if (!extended) {
            narrow(wide, port);
        }
        return MadStatus.OK;
    }

    private static void narrow(PortCountersExtended place, Meter port) {
        PortCountersExtended wide = new PortCountersExtended().allocate().copy(place);
        port.errors(new PortCountersAttribute()
                .wrap(place.clear().buffer(), place.offset())
                .portSelect(wide.portSelect())
                .portXmitData(Math.min(wide.portXmitData(), MOST_32))
                .portRcvData(Math.min(wide.portRcvData(), MOST_32))
                .portXmitPkts(Math.min(wide.portXmitPkts(), MOST_32))
                .portRcvPkts(Math.min(wide.portRcvPkts(), MOST_32)));
    }
}
