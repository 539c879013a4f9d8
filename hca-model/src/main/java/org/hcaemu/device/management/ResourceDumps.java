package org.hcaemu.device.management;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.OwnQuery;
import org.hcaemu.device.memory.FirmwareWrites;
import org.hcaemu.device.port.Registers;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.QueryCqIn;
import org.hcaemu.prm.cq.QueryCqOut;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.qp.QueryQpIn;
import org.hcaemu.prm.qp.QueryQpOut;
import org.hcaemu.prm.register.DumpCommand;
import org.hcaemu.prm.register.DumpError;
import org.hcaemu.prm.register.DumpInfo;
import org.hcaemu.prm.register.DumpMenu;
import org.hcaemu.prm.register.DumpMenuRecord;
import org.hcaemu.prm.register.DumpResource;
import org.hcaemu.prm.register.DumpSegment;
import org.hcaemu.prm.register.DumpSegmentType;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.register.ResourceDump;

/** RESOURCE_DUMP, from which Linux takes {@code rdma -r resource show}: what a QP's, CQ's or key's query answers. */
final class ResourceDumps {
    private static final List<Integer> MENU =
            List.of(DumpSegmentType.PRM_QUERY_QP, DumpSegmentType.PRM_QUERY_CQ, DumpSegmentType.PRM_QUERY_MKEY);
    private static final int LAST_NUMBER = 0xffffff;
    private static final int SEQUENCE_NUMBERS = 16;

    private final CommandTable commands;
    private final FirmwareWrites memory;

    ResourceDumps(CommandTable commands, FirmwareWrites memory) {
        this.commands = commands;
        this.memory = memory;
    }

    void addTo(Registers registers) {
        registers.add(RegisterId.RESOURCE_DUMP, ResourceDump::new, (register, write) -> access(register));
    }

    private void access(ResourceDump register) {
        CommandFailure.refuseIf(register.inlineDump(), "inline_dump");
        CommandFailure.requireRange("vhca_id", register.vhcaId(), 0, 0);
        CommandFailure.requireRange("index1", register.index1(), 0, LAST_NUMBER);
        CommandFailure.requireRange("index2", register.index2(), 0, 0);
        CommandFailure.requireRange("num_of_obj1", register.numOfObj1(), 0, 1);
        CommandFailure.requireRange("num_of_obj2", register.numOfObj2(), 0, 0);
        CommandFailure.requireRange("size", register.dumpSize(), 1, Integer.MAX_VALUE);
        byte[] whole = dump(register);
        CommandFailure.requireRange("device_opaque", register.deviceOpaque(), 0, whole.length - 1);
        int from = (int) register.deviceOpaque();
        int to = from + Math.min(register.dumpSize(), whole.length - from);
        memory.write(register.mkey(), register.address(), Arrays.copyOfRange(whole, from, to));
        register.dumpSize(to - from)
                .moreDump(to < whole.length)
                .deviceOpaque(to % whole.length)
                .seqNum((register.seqNum() + 1) % SEQUENCE_NUMBERS);
    }

    private byte[] dump(ResourceDump asked) {
        int type = asked.segmentType();
        int number = asked.index1();
        byte[] answer =
                switch (type) {
                    case DumpSegmentType.MENU -> menu();
                    case DumpSegmentType.PRM_QUERY_QP ->
                        query(
                                type,
                                number,
                                new QueryQpIn()
                                        .allocate()
                                        .opcode(QueryQpIn.OPCODE)
                                        .qpn(number),
                                QueryQpOut.SIZE);
                    case DumpSegmentType.PRM_QUERY_CQ ->
                        query(
                                type,
                                number,
                                new QueryCqIn()
                                        .allocate()
                                        .opcode(QueryCqIn.OPCODE)
                                        .cqn(number),
                                QueryCqOut.SIZE);
                    case DumpSegmentType.PRM_QUERY_MKEY ->
                        query(
                                type,
                                number,
                                new QueryMkeyIn()
                                        .allocate()
                                        .opcode(QueryMkeyIn.OPCODE)
                                        .mkeyIndex(number),
                                QueryMkeyOut.SIZE);
                    default -> throw CommandFailure.badParameter("segment_type 0x%x is not on the menu", type);
                };
        return join(
                segment(DumpSegmentType.INFO, bytes(new DumpInfo().allocate().fwVersion(FirmwareImage.VERSION))),
                segment(
                        DumpSegmentType.COMMAND,
                        bytes(new DumpCommand()
                                .allocate()
                                .segmentCalled(type)
                                .index1(number)
                                .numOfObj1(asked.numOfObj1()))),
                answer,
                segment(DumpSegmentType.TERMINATE));
    }

    private static byte[] menu() {
        byte[][] records = MENU.stream()
                .map(type -> bytes(new DumpMenuRecord()
                        .allocate()
                        .segmentType(type)
                        .supportIndex1(true)
                        .mustHaveIndex1(true)
                        .segmentName(DumpSegmentType.nameOf(type).getBytes(StandardCharsets.US_ASCII))))
                .toArray(byte[][]::new);
        return segment(
                DumpSegmentType.MENU, bytes(new DumpMenu().allocate().numOfRecords(records.length)), join(records));
    }

    /** Linux asks for QP 1 too, which it only pretends to have. So an unknown object does not fail the command. */
    private byte[] query(int type, int number, Flyweight<?> in, int outputLength) {
        OwnQuery answer = OwnQuery.run(commands, in, outputLength);
        if (answer.status() != CommandStatus.OK) {
            byte[] text = "no such object".getBytes(StandardCharsets.US_ASCII);
            return segment(
                    DumpSegmentType.ERROR,
                    bytes(new DumpError().allocate().syndromeId(answer.status()).error(text)));
        }
        return segment(type, bytes(new DumpResource().allocate().index1(number)), answer.output());
    }

    private static byte[] segment(int type, byte[]... parts) {
        byte[] body = join(parts);
        return join(
                bytes(new DumpSegment()
                        .allocate()
                        .segmentType(type)
                        .lengthDw((DumpSegment.SIZE + body.length) / Integer.BYTES)),
                body);
    }

    private static byte[] bytes(Flyweight<?> structure) {
        byte[] bytes = new byte[structure.size()];
        structure.buffer().getBytes(structure.offset(), bytes);
        return bytes;
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(joined::writeBytes);
        return joined.toByteArray();
    }
}
