#!/usr/bin/env python3
"""A whole driver in Python, over the qtest port. docs/bring-up.md explains its steps.

It brings up two adapters, connects a QP of each, and copies a string with one RDMA WRITE, whose first packet is lost.

    python3 examples/qtest-write.py [COMMAND THAT RUNS HCAEMU]
"""
import json
import pathlib
import subprocess
import sys

HCAEMU = sys.argv[1:] or [pathlib.Path(__file__).resolve().parent.parent / "bin" / "hcaemu"]
PAGE = 4096
CONFIG = 0x90_0000_8000  # the configuration space of device 00:01.0

layouts = json.loads(subprocess.check_output([*HCAEMU, "layout", "--json"]))
STRUCTURES = {each["name"]: each for each in layouts["structures"]}
COMMANDS = {each["name"]: each for each in layouts["commands"]}
VALUES = {each["name"]: {v["name"]: v["value"] for v in each["values"]} for each in layouts["enumerations"]}


def pack(structure, /, **values):
    """The bytes of a structure. A value is a number, the name of one, bytes, or a dict for a nested structure."""
    bits = STRUCTURES[structure]["bits"]
    fields = {field["name"]: field for field in STRUCTURES[structure]["fields"]}
    whole = 0
    for name, value in values.items():
        field = fields[name]
        if isinstance(value, dict):
            value = pack(field["type"], **value)
        if isinstance(value, bytes):
            value = int.from_bytes(value, "big")
        if isinstance(value, str):
            value = VALUES[field["enumeration"]][value]
        whole |= value << bits - field["bit_offset"] - field["bit_width"] * field.get("count", 1)
    return whole.to_bytes(bits // 8, "big")


def unpack(structure, data):
    """The numbers in a structure, by name. Those of a nested structure are a dict."""
    values = {}
    for field in STRUCTURES[structure]["fields"]:
        end = field["bit_offset"] + field["bit_width"]
        if "count" not in field and end <= 8 * len(data):
            number = int.from_bytes(data, "big") >> 8 * len(data) - end & (1 << field["bit_width"]) - 1
            nested = field.get("type")
            values[field["name"]] = unpack(nested, data[field["bit_offset"] // 8:end // 8]) if nested else number
    return values


class Host:
    """One computer behind the port, and the driver of its adapter."""

    def __init__(self, server, name, ip):
        self.server, self.name = server, name
        self.gid = bytes(10) + b"\xff\xff" + bytes(ip)
        self.free = 0x10_0000
        self.find_device()
        self.start_firmware()
        self.create_queues()

    def ask(self, request):
        print(f"select {self.name}\n{request}", file=self.server.stdin, flush=True)
        for _ in range(2):
            reply = self.server.stdout.readline().strip()
            if not reply.startswith("OK"):
                sys.exit(f"{request}: {reply or 'the server has gone'}")
        return reply[3:]

    def read(self, address, size):
        return bytes.fromhex(self.ask(f"read {address} {size}")[2:])

    def write(self, address, data):
        self.ask(f"write {address} {len(data)} 0x{data.hex()}")

    def allocate(self, pages=1):
        self.free += pages * PAGE
        return self.free - pages * PAGE

    def wait(self, what, done):
        """Time passes only when the driver asks for it."""
        for _ in range(1000):
            if done():
                return
            self.ask("clock_step 1000000")
        sys.exit(f"{self.name}: a second has passed without {what}")

    def find_device(self):
        if int(self.ask(f"readl {CONFIG}"), 16) != 0x1017_15B3:
            sys.exit("this is no ConnectX-5")
        self.bar = int(self.ask(f"readq {CONFIG + 0x10}"), 16) & ~0xF
        self.ask(f"writew {CONFIG + 4} 6")  # memory space and bus mastering
        self.wait("firmware", lambda: self.read(self.bar + 0x1FC, 4)[0] < 0x80)
        self.queue, self.inbox, self.outbox = self.allocate(), self.allocate(4), self.allocate(4)
        self.write(self.bar + 0x10, (self.queue >> 32).to_bytes(4, "big"))
        self.write(self.bar + 0x14, (self.queue & 0xFFFF_FFFF).to_bytes(4, "big"))
        self.wait("firmware", lambda: self.read(self.bar + 0x1FC, 4)[0] < 0x80)

    def chain(self, first, data):
        """Lays bytes into mailboxes of 512, which lie 1,024 apart, and returns their addresses."""
        boxes = [first + 2 * start for start in range(0, len(data), 512)]
        for number, (box, following) in enumerate(zip(boxes, boxes[1:] + [0])):
            block = data[512 * number:512 * (number + 1)].ljust(512, b"\0")
            self.write(box, pack("command_mailbox", mailbox_data=block, next_pointer=following, block_number=number))
        return boxes

    def command(self, name, pages=(), **values):
        """Runs a command in slot 0. The first 16 bytes of its input and output lie in the entry itself."""
        command = COMMANDS[name]
        data = pack(command["input"], opcode=command["opcode"], **values)
        data += b"".join(page.to_bytes(8, "big") for page in pages)
        size = STRUCTURES[command["output"]]["bits"] // 8
        self.chain(self.inbox, data[16:])
        boxes = self.chain(self.outbox, bytes(size)[16:])
        self.write(self.queue, pack(
            "command_entry", type=7, ownership=1, command_input_inline_data=data[:16],
            input_length=len(data), input_mailbox_pointer=self.inbox,
            output_length=size, output_mailbox_pointer=self.outbox))
        self.write(self.bar + 0x18, (1).to_bytes(4, "big"))
        self.wait(name, lambda: not self.read(self.queue + 63, 1)[0] & 1)
        entry = self.read(self.queue, 64)
        output = unpack(command["output"], entry[32:48] + b"".join(self.read(box, 512) for box in boxes))
        if entry[63] or output["status"]:
            sys.exit(f"{name}: delivery {entry[63] >> 1}, status {output['status']}, syndrome {output['syndrome']:#x}")
        return output

    def start_firmware(self):
        self.command("ENABLE_HCA")
        self.command("SET_ISSI", current_issi=1)
        for stage in "BOOT_PAGES", "INIT_PAGES":
            count = self.command("QUERY_PAGES", op_mod=VALUES["page_stage"][stage])["num_pages"]
            self.command("MANAGE_PAGES", [self.allocate() for _ in range(count)], input_num_entries=count,
                         op_mod=VALUES["page_transfer"]["ALLOCATION_SUCCESS"])
        self.command("INIT_HCA")
        self.mac = self.command("QUERY_NIC_VPORT_CONTEXT")["nic_vport_context"]["permanent_address"]
        self.command("MODIFY_NIC_VPORT_CONTEXT", field_select=dict(roce_en=1), nic_vport_context=dict(roce_en=1))
        self.command("SET_ROCE_ADDRESS", roce_address=dict(
            source_l3_address=self.gid, source_mac=self.mac, roce_l3_type="IPV4", roce_version="V2"))

    def create_queues(self):
        self.uar = self.command("ALLOC_UAR")["uar"]
        self.pd = self.command("ALLOC_PD")["pd"]
        eq, self.cq, self.sq, self.cq_record, self.qp_record, self.buffer = (self.allocate() for _ in range(6))
        self.write(eq, pack("eqe", owner=1) * 64)
        eqn = self.command("CREATE_EQ", [eq], eq_context_entry=dict(log_eq_size=6, uar_page=self.uar))["eq_number"]
        self.write(self.cq, pack("cqe", opcode="INVALID", owner=1) * 64)
        self.cqn = self.command("CREATE_CQ", [self.cq], cq_context=dict(
            log_cq_size=6, uar_page=self.uar, c_eqn_or_apu_element=eqn, dbr_addr=self.cq_record))["cqn"]
        self.key = self.command(
            "CREATE_MKEY", [self.buffer | 3, 0], translations_octword_actual_size=1, memory_key_mkey_entry=dict(
                access_mode_1_0="MTT", lr=1, lw=1, rw=1, qpn=0xFF_FFFF, pd=self.pd, start_addr=self.buffer, len=PAGE,
                translations_octword_size=1, log_page_size=12))["mkey_index"] << 8
        self.context = dict(st="RC", pm_state=3, pd=self.pd, uar_page=self.uar, cqn_snd=self.cqn, cqn_rcv=self.cqn,
                            log_sq_size=6, rq_type="ZERO_SIZE", dbr_addr=self.qp_record)
        self.qpn = self.command("CREATE_QP", [self.sq], qpc=self.context)["qpn"]

    def connect(self, other):
        path = dict(vhca_port_num=1, rmac=other.mac, rgid_rip=other.gid, hop_limit=64, udp_sport=0xC000, ack_timeout=14)
        context = dict(self.context, primary_address_path=path, remote_qpn=other.qpn, mtu="BYTES_1024", log_msg_max=30,
                       rwe=1, retry_count=7)
        for transition in "RST2INIT_QP", "INIT2RTR_QP", "RTR2RTS_QP":
            self.command(transition, qpn=self.qpn, qpc=context)

    def rdma_write(self, other, length):
        """The queue's first WQE: the ring, then the doorbell record, then the doorbell. Returns its CQE."""
        wqe = (pack("control_segment", opcode="RDMA_WRITE", wqe_index=0, qpn=self.qpn, ds=3, ce="ALWAYS")
               + pack("remote_address_segment", raddr=other.buffer, rkey=other.key)
               + pack("data_segment", byte_count=length, lkey=self.key, addr=self.buffer))
        self.write(self.sq, wqe)
        self.write(self.qp_record, pack("qp_doorbell_record", send_counter=1))
        self.write(self.bar + self.uar * PAGE + 0x800, wqe[:8])
        self.wait("a CQE", lambda: unpack("cqe", self.read(self.cq, 64))["owner"] == 0)
        cqe = self.read(self.cq, 64)
        self.write(self.cq_record, pack("cq_doorbell_record", update_ci=1))
        return cqe


def main():
    command = [*HCAEMU, "serve", "--qtest", "-", "--strict"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        alice = Host(server, "hca", [10, 0, 0, 1])
        alice.ask("peer_add")
        bob = Host(server, "peer", [10, 0, 0, 2])
        alice.connect(bob)
        bob.connect(alice)
        text = b"hello from Python"
        alice.write(alice.buffer, text)
        alice.ask("fault drop 1 1")
        cqe = alice.rdma_write(bob, len(text))
        if unpack("cqe", cqe)["opcode"] != VALUES["cqe_opcode"]["REQ"]:
            sys.exit(f"the WRITE failed; hcaemu decode explains its CQE: {cqe.hex()}")
        milliseconds = int(alice.ask("clock_step 0")) // 1_000_000
        print(f'after {milliseconds} ms the peer holds "{bob.read(bob.buffer, len(text)).decode()}"')
    return server.returncode


if __name__ == "__main__":
    sys.exit(main())
