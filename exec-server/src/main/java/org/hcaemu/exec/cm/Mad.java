package org.hcaemu.exec.cm;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.wire.CmHeader;
import org.hcaemu.prm.wire.CmIds;

/** A message of the CM, with its header. */
final class Mad {
    static final int SIZE = 256;

    private static final int BASE_VERSION = 1;
    private static final int CM_CLASS = 7;
    private static final int CLASS_VERSION = 2;
    private static final int SEND = 3;

    final UnsafeBuffer bytes;
    final CmHeader header;

    Mad(byte[] received) {
        bytes = new UnsafeBuffer(received);
        header = new CmHeader().wrap(bytes, 0);
    }

    Mad(int attribute, long transaction) {
        this(new byte[SIZE]);
        header.baseVersion(BASE_VERSION)
                .mgmtClass(CM_CLASS)
                .classVersion(CLASS_VERSION)
                .method(SEND)
                .transactionId(transaction)
                .attributeId(attribute);
    }

    /** A message that starts with the two ends' numbers for a connection. */
    Mad(int attribute, long transaction, int localId, int remoteId) {
        this(attribute, transaction);
        body(new CmIds()).localCommId(localId).remoteCommId(remoteId);
    }

    boolean isOfTheCm() {
        return header.baseVersion() == BASE_VERSION && header.mgmtClass() == CM_CLASS && header.method() == SEND;
    }

    <T extends Flyweight<T>> T body(T layout) {
        return layout.wrap(bytes, CmHeader.SIZE);
    }
}
