package org.hcaemu.cli.scenario;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.scenario.yaml.YamlFile;
import org.hcaemu.cli.scenario.yaml.YamlNode;

/** What is wrong with a scenario. Checking goes on after a mistake, and keeps quiet about what only follows from it. */
final class Mistakes {
    /** Ends the check of something that uses what an earlier mistake has left undefined. */
    static final class FollowOn extends RuntimeException {
        FollowOn() {
            super(null, null, false, false);
        }
    }

    private final Set<String> messages = new LinkedHashSet<>();
    private final Set<String> lostVariables = new HashSet<>();
    private final Set<String> lostObjects = new HashSet<>();
    private boolean lostFile;
    private boolean hopeless;

    /** Runs the check of a step or a declaration, and returns whether it found nothing. */
    boolean attempt(YamlNode node, Runnable check) {
        try {
            check.run();
            return true;
        } catch (BadInput e) {
            e.messages().stream()
                    .takeWhile(message -> messages.size() < YamlFile.MAX_MISTAKES)
                    .forEach(messages::add);
            if (messages.size() == YamlFile.MAX_MISTAKES) {
                messages.add("checking stops after " + YamlFile.MAX_MISTAKES + " mistakes");
                hopeless = true;
            }
            if (hopeless) {
                raise();
            }
            lose(node);
        } catch (FollowOn e) {
            lose(node);
        }
        return false;
    }

    /** Marks a mistake, such as a limit that is passed, after which checking can't go on. */
    BadInput last(BadInput mistake) {
        hopeless = true;
        return mistake;
    }

    /** Any word of a wrong step may have been meant to name a variable, and that under {@code name} an object. */
    private void lose(YamlNode node) {
        if (node.isScalar()) {
            lostVariables.add(node.word());
        } else if (node.isMapping()) {
            for (YamlNode.Entry entry : node.entries()) {
                lostFile |= entry.key().word().equals("include");
                if (entry.key().word().equals("name") && entry.value().isScalar()) {
                    loseObject(entry.value());
                }
            }
        }
        node.children().forEach(this::lose);
    }

    void loseObject(YamlNode name) {
        lostObjects.add(name.word());
    }

    /** To be called with a variable that is not known. A file that was not read may have set any. */
    void passOverLostVariable(String name) {
        if (lostFile || lostVariables.contains(name)) {
            throw new FollowOn();
        }
    }

    void passOverLostObject(String name) {
        if (lostObjects.contains(name)) {
            throw new FollowOn();
        }
    }

    /** Throws all that was found, if anything was. */
    void raise() {
        if (!messages.isEmpty()) {
            throw new BadInput(messages);
        }
    }
}
