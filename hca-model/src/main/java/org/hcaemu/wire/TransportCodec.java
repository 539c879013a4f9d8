package org.hcaemu.wire;

import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.WholeWords;
import org.hcaemu.prm.wire.Aeth;
import org.hcaemu.prm.wire.AtomicAckEth;
import org.hcaemu.prm.wire.AtomicEth;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.DcEth;
import org.hcaemu.prm.wire.Deth;
import org.hcaemu.prm.wire.Icrc;
import org.hcaemu.prm.wire.ImmDt;
import org.hcaemu.prm.wire.Reth;
import org.hcaemu.prm.wire.XrcEth;

/** The BTH and its extension headers, to and from a {@link Packet}. */
final class TransportCodec {
    private final Bth bth = new Bth();
    private final Deth deth = new Deth();
    private final DcEth dcEth = new DcEth();
    private final XrcEth xrcEth = new XrcEth();
    private final Reth reth = new Reth();
    private final AtomicEth atomicEth = new AtomicEth();
    private final Aeth aeth = new Aeth();
    private final AtomicAckEth atomicAckEth = new AtomicAckEth();

    /** Also serves for an IETH, which has the same form and place. */
    private final ImmDt immDt = new ImmDt();

    /** A payload may lie in a running guest's memory. */
    private final WholeWords words = new WholeWords();

    /** The bytes from the BTH to the end of the ICRC. */
    static int length(Packet packet) {
        return Opcodes.headerLength(packet.opcode) + BitUtil.align(payloadLength(packet), Integer.BYTES) + Icrc.SIZE;
    }

    private static int payloadLength(Packet packet) {
        return Opcodes.hasPayload(packet.opcode) ? packet.payload.capacity() : 0;
    }

    /** Writes headers, payload and pad. */
    void encode(Packet packet, MutableDirectBuffer buffer, int offset) {
        int opcode = packet.opcode;
        int payloadLength = payloadLength(packet);
        int pad = BitUtil.align(payloadLength, Integer.BYTES) - payloadLength;
        bth.wrap(buffer, offset)
                .clear()
                .opcode(opcode)
                .solicited(packet.solicited)
                .migReq(packet.migrated)
                .padCount(pad)
                .pkey(packet.pkey)
                .fecn(packet.fecn)
                .becn(packet.becn)
                .destQp(packet.destinationQp)
                .ackReq(packet.ackRequest)
                .psn(packet.psn);
        encodeExtensions(packet, buffer, offset + Bth.SIZE);
        int payloadAt = offset + Opcodes.headerLength(opcode);
        words.copy(packet.payload, 0, buffer, payloadAt, payloadLength);
        buffer.setMemory(payloadAt + payloadLength, pad, (byte) 0);
    }

    private void encodeExtensions(Packet packet, MutableDirectBuffer buffer, int offset) {
        int opcode = packet.opcode;
        int at = offset;
        if (Opcodes.hasDeth(opcode)) {
            at += deth.wrap(buffer, at)
                    .clear()
                    .qkey(packet.qkey)
                    .sourceQp(packet.sourceQp)
                    .size();
        }
        if (Opcodes.hasDcEth(opcode)) {
            at += dcEth.wrap(buffer, at)
                    .clear()
                    .sourceQp(packet.sourceQp)
                    .connection(packet.connection)
                    .size();
        }
        if (Opcodes.hasXrcEth(opcode)) {
            at += xrcEth.wrap(buffer, at).clear().xrcSrq(packet.xrcSrq).size();
        }
        if (Opcodes.hasReth(opcode)) {
            reth.wrap(buffer, at).va(packet.virtualAddress).rkey(packet.rkey).dmaLength(packet.dmaLength);
            at += Reth.SIZE;
        }
        if (Opcodes.hasAtomicEth(opcode)) {
            atomicEth.wrap(buffer, at).va(packet.virtualAddress).rkey(packet.rkey);
            atomicEth.swapAdd(packet.swapOrAdd).compare(packet.compare);
        }
        if (Opcodes.hasAeth(opcode)) {
            at += aeth.wrap(buffer, at)
                    .clear()
                    .syndrome(packet.syndrome)
                    .msn(packet.msn)
                    .size();
        }
        if (Opcodes.hasAtomicAckEth(opcode)) {
            atomicAckEth.wrap(buffer, at).original(packet.original);
        }
        if (Opcodes.hasImmediate(opcode) || Opcodes.hasInvalidate(opcode)) {
            immDt.wrap(buffer, at).immediate(packet.immediate);
        }
    }

    /** Reads from the BTH to the ICRC at {@code end}. Returns false if version, opcode or length is impossible. */
    boolean decode(DirectBuffer buffer, int offset, int end, Packet into) {
        int opcode = bth.wrap(buffer, offset).opcode();
        into.opcode = opcode;
        into.solicited = bth.solicited();
        into.migrated = bth.migReq();
        into.pkey = bth.pkey();
        into.fecn = bth.fecn();
        into.becn = bth.becn();
        into.destinationQp = bth.destQp();
        into.ackRequest = bth.ackReq();
        into.psn = bth.psn();
        int payloadAt = offset + Opcodes.headerLength(opcode);
        int padded = end - payloadAt;
        if (!Opcodes.isValid(opcode)
                || bth.tver() != 0
                || padded < bth.padCount()
                || padded % Integer.BYTES != 0
                || (padded > 0 && !Opcodes.hasPayload(opcode))) {
            return false;
        }
        decodeExtensions(buffer, offset + Bth.SIZE, into);
        into.payload.wrap(buffer, payloadAt, padded - bth.padCount());
        return true;
    }

    private void decodeExtensions(DirectBuffer buffer, int offset, Packet into) {
        int opcode = into.opcode;
        int at = offset;
        if (Opcodes.hasDeth(opcode)) {
            into.qkey = deth.wrap(buffer, at).qkey();
            into.sourceQp = deth.sourceQp();
            at += Deth.SIZE;
        }
        if (Opcodes.hasDcEth(opcode)) {
            into.sourceQp = dcEth.wrap(buffer, at).sourceQp();
            into.connection = dcEth.connection();
            at += DcEth.SIZE;
        }
        if (Opcodes.hasXrcEth(opcode)) {
            into.xrcSrq = xrcEth.wrap(buffer, at).xrcSrq();
            at += XrcEth.SIZE;
        }
        if (Opcodes.hasReth(opcode)) {
            into.virtualAddress = reth.wrap(buffer, at).va();
            into.rkey = reth.rkey();
            into.dmaLength = reth.dmaLength();
            at += Reth.SIZE;
        }
        if (Opcodes.hasAtomicEth(opcode)) {
            into.virtualAddress = atomicEth.wrap(buffer, at).va();
            into.rkey = atomicEth.rkey();
            into.swapOrAdd = atomicEth.swapAdd();
            into.compare = atomicEth.compare();
        }
        if (Opcodes.hasAeth(opcode)) {
            into.syndrome = aeth.wrap(buffer, at).syndrome();
            into.msn = aeth.msn();
            at += Aeth.SIZE;
        }
        if (Opcodes.hasAtomicAckEth(opcode)) {
            into.original = atomicAckEth.wrap(buffer, at).original();
        }
        if (Opcodes.hasImmediate(opcode) || Opcodes.hasInvalidate(opcode)) {
            into.immediate = immDt.wrap(buffer, at).immediate();
        }
    }
}
