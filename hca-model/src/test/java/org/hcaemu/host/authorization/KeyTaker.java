package org.hcaemu.host.authorization;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A process that takes and releases keys, and proves that it alone holds each by creating a file of that name. */
final class KeyTaker {
    static final KeyLimits LIMITS = new KeyLimits(0, 16);

    private KeyTaker() {}

    /** Says "ready", and then makes as many rounds as each line of its input says, or for "hang" stops in the lock. */
    public static void main(String[] arguments) throws IOException {
        Path file = Path.of(arguments[0]);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (TagKeys keys = TagKeys.shared(file, 7, LIMITS)) {
            System.out.println("ready");
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                if (line.equals("hang")) {
                    int key = keys.takeProviderKey();
                    Files.createFile(file.resolveSibling("held-" + key));
                    MappedKeyFile.open(file).locked(() -> {
                        System.out.println(key);
                        return input.readLine();
                    });
                }
                for (int round = Integer.parseInt(line); round > 0; round--) {
                    hold(keys, file, 3);
                }
                System.out.println("done");
            }
        }
    }

    private static void hold(TagKeys keys, Path file, int count) throws IOException {
        int key = keys.takeProviderKey();
        Path proof = Files.createFile(file.resolveSibling("held-" + key));
        if (count > 1) {
            hold(keys, file, count - 1);
        }
        Files.delete(proof);
        keys.release(key);
    }
}
