/*
 * The start of a driver that shares its memory with the adapter, over vfio-user and without QEMU. It stores to the
 * command queue through a pointer, as it would to any ring; only registers take a message. See docs/vfio-user.md.
 *
 *     bin/hcaemu serve --vfio-user hca.sock --quiet &
 *     cc -o vfio-user examples/vfio-user.c && ./vfio-user hca.sock
 */
#define _GNU_SOURCE
#include <endian.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define CHECK(ok) do { if (!(ok)) { perror(#ok); exit(2); } } while (0)

enum { VERSION = 1, DMA_MAP = 2, REGION_READ = 9, REGION_WRITE = 10 }; /* messages */
enum { BAR0 = 0, CONFIG = 7 };                                         /* regions */
enum { ENABLE_HCA = 0x104, DISABLE_HCA = 0x105, QUERY_PAGES = 0x107, SET_ISSI = 0x10b };
enum { MEMORY_SIZE = 1 << 20, DEVICE_ADDRESS = 0x100000, PATIENCE_MS = 30000 };

/* The protocol's numbers are in the host's byte order, and the adapter's are big-endian. */
struct header { uint16_t id, command; uint32_t size, flags, error; };
struct command_entry {
    uint32_t type, input_length;
    uint64_t input_mailbox;
    uint32_t input[4], output[4];
    uint64_t output_mailbox;
    uint32_t output_length;
    uint8_t token, signature, reserved, status_and_owner;
};

static int server;

/* Sends a message, with a descriptor unless that is -1. The start of the reply's body replaces the request's. */
static void exchange(uint16_t command, void *body, size_t size, int descriptor)
{
    static uint16_t id;
    struct header header = {.id = id++, .command = command, .size = sizeof header + size};
    struct iovec parts[] = {{&header, sizeof header}, {body, size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    union { struct cmsghdr header; char room[CMSG_SPACE(sizeof(int))]; } rights = {.room = {0}};
    char reply[256];

    if (descriptor >= 0) {
        rights.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET,
                                         .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&rights.header), &descriptor, sizeof descriptor);
        message.msg_control = &rights;
        message.msg_controllen = sizeof rights;
    }
    CHECK(sendmsg(server, &message, MSG_NOSIGNAL) == (ssize_t)header.size);
    CHECK(recv(server, &header, sizeof header, MSG_WAITALL) == sizeof header);
    CHECK((errno = header.error) == 0);
    size_t length = header.size - sizeof header;
    CHECK(length <= sizeof reply);
    CHECK(length == 0 || recv(server, reply, length, MSG_WAITALL) == (ssize_t)length);
    memcpy(body, reply, length < size ? length : size);
}

/* Loads or stores a dword of a region. */
static uint32_t reach(uint16_t command, uint32_t region, uint64_t offset, uint32_t value)
{
    struct __attribute__((packed)) { uint64_t offset; uint32_t region, count, value; } access = {
        offset, region, 4, value};

    exchange(command, &access, sizeof access, -1);
    return access.value;
}

/* Runs a command that needs no mailbox in slot 0, and returns the last dword of its output. */
static uint32_t run(struct command_entry *entry, uint16_t opcode, uint16_t op_mod, uint32_t argument)
{
    *entry = (struct command_entry){
        .type = htobe32(7 << 24), .input_length = htobe32(16), .output_length = htobe32(16), .status_and_owner = 1,
        .input = {htobe32((uint32_t)opcode << 16), htobe32(op_mod), htobe32(argument)},
    };
    __atomic_thread_fence(__ATOMIC_RELEASE);
    reach(REGION_WRITE, BAR0, 0x18, htobe32(1));
    for (int waited = 0; __atomic_load_n(&entry->status_and_owner, __ATOMIC_ACQUIRE) & 1; waited++) {
        errno = ETIMEDOUT;
        CHECK(waited < PATIENCE_MS && usleep(1000) == 0);
    }
    if (entry->status_and_owner || entry->output[0]) {
        fprintf(stderr, "command %#x: delivery %d, status %u\n", opcode, entry->status_and_owner >> 1,
                be32toh(entry->output[0]) >> 24);
        exit(1);
    }
    return be32toh(entry->output[3]);
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (argc != 2 || strlen(argv[1]) >= sizeof address.sun_path) {
        fprintf(stderr, "usage: %s SOCKET, a path of at most 107 bytes\n", argv[0]);
        return 2;
    }
    strcpy(address.sun_path, argv[1]);
    CHECK((server = socket(AF_UNIX, SOCK_STREAM, 0)) >= 0);
    for (int waited = 0; connect(server, (struct sockaddr *)&address, sizeof address) != 0; waited += 10)
        CHECK(waited < PATIENCE_MS && usleep(10000) == 0); /* the server may still be starting */
    uint16_t version[] = {0, 1};
    exchange(VERSION, version, sizeof version, -1);

    /* Byte n of the file is at memory + n for us, and at DEVICE_ADDRESS + n for the adapter. */
    int file = memfd_create("dma", 0);
    CHECK(file >= 0 && ftruncate(file, MEMORY_SIZE) == 0);
    void *memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(memory != MAP_FAILED);
    struct { uint32_t size, read_and_write; uint64_t offset, address, length; } map = {
        sizeof map, 3, 0, DEVICE_ADDRESS, MEMORY_SIZE};
    exchange(DMA_MAP, &map, sizeof map, file);

    uint32_t identity = le32toh(reach(REGION_READ, CONFIG, 0, 0));
    reach(REGION_WRITE, CONFIG, 4, htole32(6)); /* memory space and bus mastering */
    reach(REGION_WRITE, BAR0, 0x10, 0);         /* the command queue is the first page */
    reach(REGION_WRITE, BAR0, 0x14, htobe32(DEVICE_ADDRESS));
    for (int waited = 0; be32toh(reach(REGION_READ, BAR0, 0x1fc, 0)) >> 31; waited++) {
        errno = ETIMEDOUT;
        CHECK(waited < PATIENCE_MS && usleep(1000) == 0); /* the firmware is initialising */
    }

    run(memory, ENABLE_HCA, 0, 0);
    run(memory, SET_ISSI, 0, 1);
    uint32_t pages = run(memory, QUERY_PAGES, 1, 0);
    printf("device %04x:%04x asks for %u boot pages\n", identity & 0xffff, identity >> 16, pages);
    run(memory, DISABLE_HCA, 0, 0);
    return 0;
}
