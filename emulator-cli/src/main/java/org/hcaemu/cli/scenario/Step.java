package org.hcaemu.cli.scenario;

import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.HostException;
import org.hcaemu.host.authorization.KeyFileException;

/** An action, and the place that is blamed if it fails. */
record Step(YamlNode node, Runnable action) {
    void run(Stage stage) {
        try {
            action.run();
            stage.settle();
        } catch (StepFailure e) {
            throw e.place() == null ? failure(e) : e;
        } catch (HostException | IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException e) {
            // These are how the driver refuses a request.
            throw failure(e);
        }
    }

    /** A note speaks for itself. */
    boolean isEchoed() {
        return !node.isMapping() || !node.entries().get(0).key().word().equals("note");
    }

    /** The step on one line, without the steps that it holds. */
    String echo() {
        if (node.isScalar()) {
            return node.toString();
        }
        YamlNode.Entry step = node.entries().get(0);
        boolean holdsSteps = step.value().isList()
                && !step.value().items().isEmpty()
                && step.value().items().get(0).isMapping();
        return holdsSteps
                ? step.key().toString()
                : step.key() + " " + step.value().without("steps");
    }

    private StepFailure failure(RuntimeException cause) {
        int status = cause instanceof KeyFileException ? ExitStatus.BAD_INPUT : ExitStatus.FOUND;
        return new StepFailure(node.place(), String.valueOf(cause.getMessage()), status);
    }
}
