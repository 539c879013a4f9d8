package org.hcaemu.device.ethernet;

import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.ethernet.RssHashType;
import org.hcaemu.prm.ethernet.RssIp;
import org.hcaemu.prm.ethernet.RssL4;
import org.hcaemu.prm.ethernet.RxHashField;
import org.hcaemu.prm.ethernet.RxHashFieldSelect;
import org.hcaemu.prm.ethernet.RxHashFunction;
import org.hcaemu.prm.ethernet.RxHashL3;
import org.hcaemu.prm.ethernet.RxHashL4;
import org.hcaemu.prm.ethernet.TirContext;
import org.hcaemu.prm.wire.IpProtocol;

/** The hash of receive-side scaling, as a TIR's context defines it. */
final class ReceiveHash {
    private static final int LONGEST_INPUT = 40;

    private final UnsafeBuffer input = new UnsafeBuffer(new byte[LONGEST_INPUT]);
    private int length;

    /** The last frame's hash. */
    int value;

    /** The fields that went into it. */
    final RssHashType type = new RssHashType().allocate();

    /** The result for a frame that is not hashed. */
    void clear() {
        value = 0;
        type.clear();
    }

    /** Hashes those of the selected fields that the frame has, in the order of the wire. */
    void compute(TirContext tir, FrameHeaders frame) {
        clear();
        length = 0;
        RxHashFieldSelect select = tir.rxHashFieldSelectorOuter();
        boolean sameNetwork = select.l3ProtType() == RxHashL3.IPV4 ? frame.isIpv4() : frame.isIpv6();
        if (tir.rxHashFn() == RxHashFunction.NONE || frame.ipVersion == 0) {
            return;
        }
        int fields = select.selectedFields();
        if (sameNetwork) {
            addAddresses(frame, fields, tir.rxHashSymmetric());
        }
        if (frame.transport == (select.l4ProtType() == RxHashL4.TCP ? IpProtocol.TCP : IpProtocol.UDP)) {
            addPorts(frame, fields, tir.rxHashSymmetric());
        } else if ((fields & RxHashField.IPSEC_SPI) != 0 && frame.spiOffset() != 0) {
            add(frame, frame.spiOffset(), Integer.BYTES);
            type.destinationL4(RssL4.IPSEC);
        }
        value = tir.rxHashFn() == RxHashFunction.TOEPLITZ ? toeplitz(tir) : invertedXor();
    }

    private void addAddresses(FrameHeaders frame, int fields, boolean symmetric) {
        int network = frame.isIpv4() ? RssIp.IPV4 : RssIp.IPV6;
        if ((fields & RxHashField.SRC_IP) != 0) {
            add(frame, frame.sourceAddressOffset(), frame.addressLength());
            type.sourceIp(network);
        }
        if ((fields & RxHashField.DST_IP) != 0) {
            add(frame, frame.destinationAddressOffset(), frame.addressLength());
            type.destinationIp(network);
            if (symmetric && (fields & RxHashField.SRC_IP) != 0) {
                makeSymmetric(frame.addressLength());
            }
        }
    }

    private void addPorts(FrameHeaders frame, int fields, boolean symmetric) {
        int transport = frame.transport == IpProtocol.TCP ? RssL4.TCP : RssL4.UDP;
        if ((fields & RxHashField.L4_SPORT) != 0) {
            addPort(frame.sourcePort());
            type.sourceL4(transport);
        }
        if ((fields & RxHashField.L4_DPORT) != 0) {
            addPort(frame.destinationPort());
            type.destinationL4(transport);
            if (symmetric && (fields & RxHashField.L4_SPORT) != 0) {
                makeSymmetric(Short.BYTES);
            }
        }
    }

    private void add(FrameHeaders frame, int offset, int size) {
        input.putBytes(length, frame.bytes, offset, size);
        length += size;
    }

    private void addPort(int port) {
        input.putShort(length, (short) port, ByteOrder.BIG_ENDIAN);
        length += Short.BYTES;
    }

    /** Replaces the last two fields, a source and a destination, with their OR and their XOR. */
    private void makeSymmetric(int size) {
        for (int i = length - 2 * size; i < length - size; i++) {
            byte source = input.getByte(i);
            byte destination = input.getByte(i + size);
            input.putByte(i, (byte) (source | destination));
            input.putByte(i + size, (byte) (source ^ destination));
        }
    }

    /** Each set bit of the input adds the 32 bits of the key that start at its position. */
    private int toeplitz(TirContext tir) {
        int hash = 0;
        long window = 0;
        for (int i = 0; i < length; i++) {
            if (i % Integer.BYTES == 0) {
                int word = i / Integer.BYTES;
                window = (long) tir.rxHashToeplitzKey(word) << Integer.SIZE
                        | Integer.toUnsignedLong(tir.rxHashToeplitzKey(word + 1));
            }
            int bits = input.getByte(i);
            for (int bit = Byte.SIZE - 1; bit >= 0; bit--, window <<= 1) {
                hash ^= (int) (window >>> Integer.SIZE) & -(bits >> bit & 1);
            }
        }
        return hash;
    }

    private int invertedXor() {
        int xor = 0;
        for (int i = 0; i < length; i++) {
            xor ^= input.getByte(i);
        }
        return Integer.reverse(xor) >>> (Integer.SIZE - Byte.SIZE);
    }
}
