package org.hcaemu.trace;

/**
 * The driver has told the port's light to blink, as {@code ethtool -p} does, or to stop.
 *
 * @param seconds for how long: 0 stops it, and {@link #ENDLESS} has no end
 */
public record BeaconChanged(int seconds) implements Event {
    public static final int ENDLESS = 0xffff;

    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public String summary() {
        return switch (seconds) {
            case 0 -> "the port's light stops blinking";
            case ENDLESS -> "the port's light blinks";
            default -> "the port's light blinks for " + seconds + " s";
        };
    }
}
