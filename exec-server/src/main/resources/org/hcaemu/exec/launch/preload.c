/*
 * Preloaded into every process under `hcaemu exec`. It carries the system calls on /dev/infiniband to the server, which
 * reads and answers them in this process's memory. It knows nothing of verbs.
 *
 * It keeps no table of descriptors, so they may be duplicated, inherited and passed on like any others: the server
 * knows its files by their inodes. mmap and read need no hook, as each descriptor is a real file or pipe.
 */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/netlink.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

/* The definition that this library's own hides. */
#define NEXT(name)                                                                                                     \
    ({                                                                                                                 \
        static void *_Atomic found;                                                                                    \
        if (!found)                                                                                                    \
            found = dlsym(RTLD_NEXT, #name);                                                                           \
        (__typeof__(&name))found;                                                                                      \
    })

#define DEVICES "/dev/infiniband"
#define CLASSES "/sys/class/infiniband"
#define RDMA_IOCTL_TYPE 0x1b

/* The protocol, whose other end is SystemCalls.java. */
enum operation { OPEN, STAT, IOCTL, WRITE, CLOSED, UNMAP, EXIT };

struct request {
    uint64_t anchor, operation, device, inode, address, length;
    char name[32]; /* of OPEN, which must work even where the server is denied this memory */
};

/* A descriptor may come with it, whose number goes to `place`, or is the result if that is null. */
struct reply {
    int64_t result;
    void *place;
};

static char folder[sizeof(((struct sockaddr_un *)0)->sun_path) - sizeof("/socket")];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int server = -1;
static ino_t server_inode;
static pid_t caller;
static void *anchor;
static pthread_key_t held; /* the descriptor that a thread's write holds, to be closed if the thread is cancelled */

/* The C library's fstat is hooked below, and is no function at all before glibc 2.33. */
static int plain_fstat(int fd, struct stat *status)
{
    return (int)syscall(SYS_fstat, fd, status);
}

/* A program may close any descriptor, and use its number again. */
static int is_connected(void)
{
    struct stat status;

    return server >= 0 && !plain_fstat(server, &status) && status.st_ino == server_inode;
}

/* The server takes a connection for one process. */
static void after_fork(void)
{
    if (is_connected())
        syscall(SYS_close, server);
    server = -1;
    pthread_mutex_init(&lock, NULL);
}

static void release(void *fd)
{
    syscall(SYS_close, (int)(intptr_t)fd);
}

/* The constructors of other libraries may run first, and use a device. */
__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("HCAEMU_EXEC");

    if (!*folder && path && strlen(path) < sizeof(folder)) {
        memcpy(folder, path, strlen(path));
        pthread_atfork(NULL, NULL, after_fork);
        pthread_key_create(&held, release);
    }
}

/*
 * By this page the server tells this program's memory from that of the next in the same process. Its address comes from
 * the clock, in a part of the address space that programs leave empty.
 */
static int drop_anchor(void)
{
    struct timespec now;
    uintptr_t address;
    void *page;

    clock_gettime(CLOCK_MONOTONIC, &now);
    address = (UINT64_C(1) << 45) + ((uint64_t)(uint32_t)(now.tv_sec * 1000000000 + now.tv_nsec) << 12);
    page = mmap((void *)address, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    anchor = page == MAP_FAILED ? NULL : page;
    return anchor ? 0 : -ENOMEM;
}

static int connect_to_server(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat status;
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -errno;
    snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", folder);
    if (connect(fd, (struct sockaddr *)&address, sizeof(address)) || plain_fstat(fd, &status)) {
        syscall(SYS_close, fd);
        return -ENODEV;
    }
    server_inode = status.st_ino;
    caller = getpid();
    server = fd;
    return 0;
}

static long exchange(const struct request *request)
{
    struct reply reply;
    struct iovec bytes = {&reply, sizeof(reply)};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct msghdr message = {
        .msg_iov = &bytes, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof(control)};
    int fd;

    if (send(server, request, sizeof(*request), MSG_NOSIGNAL) < 0 ||
        TEMP_FAILURE_RETRY(recvmsg(server, &message, MSG_CMSG_CLOEXEC)) != sizeof(reply))
        return -EIO;
    if (message.msg_flags & MSG_CTRUNC)
        return -EMFILE;
    if (!CMSG_FIRSTHDR(&message))
        return reply.result;
    memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(fd));
    if (!reply.place)
        return fd;
    memcpy(reply.place, &fd, sizeof(fd));
    return reply.result;
}

/* Returns a result or a negated error number. As in a system call, no signal handler or cancellation comes between. */
static long call(enum operation operation, const struct stat *file, const void *address, size_t length)
{
    struct request request = {.operation = operation, .address = (uintptr_t)address, .length = length};
    int saved = errno, cancellation;
    sigset_t all, mask;
    long result;

    if (file) {
        request.device = file->st_dev;
        request.inode = file->st_ino;
    }
    if (operation == OPEN)
        memcpy(request.name, address, length < sizeof(request.name) ? length : sizeof(request.name));
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&lock);
    result = anchor ? 0 : drop_anchor();
    request.anchor = (uintptr_t)anchor;
    if (!result && !is_connected())
        result = connect_to_server();
    if (!result)
        result = exchange(&request);
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancellation, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = saved;
    return result;
}

static long with_errno(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

/* False in a child of vfork, which has its parent's variables. */
static int has_called(void)
{
    return server >= 0 && caller == getpid();
}

/* The server marks its files with the sticky bit, which means nothing on a pipe or on a file with no name. */
static int is_marked(const struct stat *file)
{
    return *folder && file->st_mode & S_ISVTX && (S_ISFIFO(file->st_mode) || !file->st_nlink) &&
           !S_ISDIR(file->st_mode);
}

static int is_device(int fd, struct stat *file)
{
    int saved = errno, marked = !plain_fstat(fd, file) && is_marked(file);

    errno = saved;
    return marked;
}

/* The compiler would drop a plain test for null, as the C library declares that no path is. */
static int starts_with(const char *volatile path, const char *prefix)
{
    return path && !strncmp(path, prefix, strlen(prefix));
}

/* The server's folder has its own /dev/infiniband and /sys/class/infiniband*. */
static const char *moved(const char *path, char *room)
{
    if (!starts_with(path, DEVICES) && !starts_with(path, CLASSES))
        return path;
    start();
    return snprintf(room, NAME_MAX * 2, "%s%s", folder, path) < NAME_MAX * 2 ? room : path;
}

#define MOVED(path) moved(path, (char[NAME_MAX * 2]){0})

static int open_device(const char *path, int flags)
{
    const char *name = path + sizeof(DEVICES);
    int fd;

    start();
    fd = (int)with_errno(call(OPEN, NULL, name, strlen(name)));
    if (fd >= 0 && flags & O_NONBLOCK)
        fcntl(fd, F_SETFL, O_NONBLOCK);
    if (fd >= 0 && !(flags & O_CLOEXEC))
        fcntl(fd, F_SETFD, 0);
    return fd;
}

#define LIST(...) __VA_ARGS__

#define HOOK_OPEN(name, parameters, arguments)                                                                         \
    int name(LIST parameters, int flags, ...)                                                                          \
    {                                                                                                                  \
        mode_t mode = 0;                                                                                               \
        va_list rest;                                                                                                  \
        if (starts_with(path, DEVICES "/") && !(flags & O_DIRECTORY))                                                  \
            return open_device(path, flags);                                                                           \
        va_start(rest, flags);                                                                                         \
        if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE)                                                       \
            mode = va_arg(rest, mode_t);                                                                               \
        va_end(rest);                                                                                                  \
        return NEXT(name)(LIST arguments, flags, mode);                                                                \
    }

HOOK_OPEN(open, (const char *path), (MOVED(path)))
HOOK_OPEN(open64, (const char *path), (MOVED(path)))
HOOK_OPEN(openat, (int at, const char *path), (at, MOVED(path)))
HOOK_OPEN(openat64, (int at, const char *path), (at, MOVED(path)))

/* What a program that was built with _FORTIFY_SOURCE may call in place of open. */
int __open_2(const char *path, int flags)
{
    return open(path, flags);
}

int __open64_2(const char *path, int flags)
{
    return open64(path, flags);
}

#define HOOK_PATH(type, name, parameters, arguments)                                                                   \
    type name parameters                                                                                               \
    {                                                                                                                  \
        return NEXT(name) arguments;                                                                                   \
    }

/* clang-format off */
HOOK_PATH(FILE *, fopen, (const char *path, const char *mode), (MOVED(path), mode))
HOOK_PATH(FILE *, fopen64, (const char *path, const char *mode), (MOVED(path), mode))
HOOK_PATH(DIR *, opendir, (const char *path), (MOVED(path)))
HOOK_PATH(int, access, (const char *path, int mode), (MOVED(path), mode))
HOOK_PATH(int, stat, (const char *path, struct stat *status), (MOVED(path), status))
HOOK_PATH(int, stat64, (const char *path, struct stat64 *status), (MOVED(path), status))
HOOK_PATH(int, __xstat, (int version, const char *path, struct stat *status), (version, MOVED(path), status))
HOOK_PATH(ssize_t, readlink, (const char *path, char *target, size_t size), (MOVED(path), target, size))
HOOK_PATH(int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *status),
          (at, MOVED(path), flags, mask, status))
/* clang-format on */

int fstat(int fd, struct stat *status)
{
    int failed = plain_fstat(fd, status);
    long number = !failed && is_marked(status) ? call(STAT, status, NULL, 0) : -1;

    if (number > 0) {
        status->st_mode = S_IFCHR | S_IRUSR | S_IWUSR;
        status->st_rdev = (dev_t)number;
    }
    return failed;
}

int fstat64(int fd, struct stat64 *status)
{
    _Static_assert(sizeof(struct stat) == sizeof(struct stat64), "hcaemu exec needs a 64-bit system");
    return fstat(fd, (struct stat *)status);
}

int __fxstat(int version, int fd, struct stat *status)
{
    (void)version;
    return fstat(fd, status);
}

/* If the host's own RDMA core answered, even with no device, libibverbs would not look any further. */
int socket(int domain, int type, int protocol)
{
    if (domain == AF_NETLINK && protocol == NETLINK_RDMA)
        return (int)with_errno(-EPROTONOSUPPORT);
    return NEXT(socket)(domain, type, protocol);
}

int ioctl(int fd, unsigned long request, ...)
{
    struct stat file;
    void *argument;
    va_list rest;

    va_start(rest, request);
    argument = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(request) == RDMA_IOCTL_TYPE && is_device(fd, &file))
        return (int)with_errno(call(IOCTL, &file, argument, 0));
    return NEXT(ioctl)(fd, request, argument);
}

/*
 * Like a system call, this holds its file, as another thread may close the descriptor meanwhile. A write that must wait
 * does so by reading, which heeds O_NONBLOCK, signals and cancellation.
 */
static long write_device(int fd, const struct stat *file, const void *bytes, size_t length)
{
    intptr_t own = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    long result;
    char ready;

    if (own >= 0)
        pthread_setspecific(held, (void *)own);
    while ((result = call(WRITE, file, bytes, length)) == -EAGAIN)
        if (read(own >= 0 ? (int)own : fd, &ready, 1) < 0) {
            result = -errno;
            break;
        }
    if (own >= 0) {
        pthread_setspecific(held, NULL);
        release((void *)own);
    }
    return result;
}

/*
 * A device that takes writes is the reading end of a pipe, so the kernel refuses them, and all other writes cost no
 * more than before.
 */
ssize_t write(int fd, const void *bytes, size_t length)
{
    int saved = errno;
    ssize_t result = NEXT(write)(fd, bytes, length);
    struct stat file;

    if (result >= 0 || errno != EBADF || !is_device(fd, &file))
        return result;
    result = write_device(fd, &file, bytes, length);
    errno = saved;
    return with_errno(result);
}

/* Once close has returned, the program may free the memory that the device was using. */
int close(int fd)
{
    struct stat file;
    int tell = has_called() && is_device(fd, &file);
    int result = NEXT(close)(fd);

    if (tell)
        call(CLOSED, &file, NULL, 0);
    return result;
}

int munmap(void *address, size_t length)
{
    if (has_called())
        call(UNMAP, NULL, address, length);
    return NEXT(munmap)(address, length);
}

/* Signal handlers and allocators call these, and must not be the first to look them up. */
__attribute__((constructor)) static void look_up(void)
{
    int saved = errno;

    (void)!write(-1, "", 0);
    close(-1);
    munmap(NULL, 0);
    errno = saved;
}

/* A card would have seen the last doorbells before the process was gone. */
__attribute__((destructor)) static void finish(void)
{
    if (has_called())
        call(EXIT, NULL, NULL, 0);
}

/* AddressSanitizer would refuse to start, as its runtime is not the first library. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
