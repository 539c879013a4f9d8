package org.hcaemu.device.memory;

/** A QP, as the one that tells its driver of a block whose field is wrong. */
public interface SignatureReports {
    int number();

    /** With {@code sends}, the key is that of a WQE of its send queue. */
    void onSignatureError(BadBlock block, boolean sends);
}
