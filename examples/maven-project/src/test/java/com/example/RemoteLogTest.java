package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.hcaemu.fabric.Fault;
import org.hcaemu.kit.CheckedTestbed;
import org.hcaemu.kit.FaultArbitraries;
import org.hcaemu.kit.TestbedExtension;
import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestbedExtension.class)
class RemoteLogTest {
    @Test
    void keepsWhatIsAppended(Testbed testbed) {
        RemoteLog log = logOf(testbed);
        log.append("hello, ");
        log.append("bob");
        assertEquals("hello, bob", log.text());
    }

    @Property(tries = 50, seed = "1")
    void keepsItOnAFaultyLink(
            @ForAll("faults") List<Fault> faults,
            @ForAll @Size(max = 10) List<@AlphaChars @StringLength(max = 3000) String> lines) {
        try (CheckedTestbed checked = new CheckedTestbed(1)) {
            RemoteLog log = logOf(checked.testbed());
            faults.forEach(checked.testbed().host("alice").link()::inject);
            lines.forEach(log::append);
            assertEquals(String.join("", lines), log.text());
        }
    }

    @Provide
    Arbitrary<List<Fault>> faults() {
        return FaultArbitraries.survivableSchedules();
    }

    private static RemoteLog logOf(Testbed testbed) {
        return new RemoteLog(testbed.host("alice").device(), testbed.host("bob").device());
    }
}
