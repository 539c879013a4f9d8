package org.hcaemu.trace;

import java.util.Map;

/**
 * The adapter has dropped all its objects, by TEARDOWN_HCA or a reset.
 *
 * @param leaked how many objects of each kind the driver had not destroyed
 */
public record FunctionStopped(boolean reset, Map<String, Integer> leaked) implements Event {
    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public String summary() {
        return (reset ? "reset" : "torn down") + (leaked.isEmpty() ? "" : ", still holding " + leaked);
    }
}
