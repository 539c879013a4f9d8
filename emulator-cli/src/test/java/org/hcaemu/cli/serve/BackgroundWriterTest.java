package org.hcaemu.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BackgroundWriterTest {
    @Test
    void dropsWholeLinesWhileTheReaderIsStuckAndSaysHowMany() {
        CompletableFuture<Void> stuck = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        StringWriter slow = new StringWriter() {
            @Override
            public void flush() {
                stuck.complete(null);
                released.join();
            }
        };
        try (PrintWriter out = new PrintWriter(new BackgroundWriter(slow, 10))) {
            out.print("first\n");
            stuck.join();
            for (int i = 0; i < 5; i++) {
                out.print("ab" + i);
                out.print('\n');
            }
            released.complete(null);
        }
        assertThat(slow).hasToString("first\nab0\nab1\nhcaemu: dropped 3 lines that were not read in time\n");
    }
}
