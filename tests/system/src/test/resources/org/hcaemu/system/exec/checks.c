/*
 * checks NAME: holds the kernel's side of the verbs to what Linux does. It prints nothing unless a check fails.
 * The checks that need one adapter also run in a guest, where the kernel is Linux itself.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <poll.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(ok) do { if (!(ok)) { printf("line %d: %s (%m)\n", __LINE__, #ok); exit(1); } } while (0)
#define REFUSED(call, error) CHECK((errno = 0, !(call)) && errno == (error))
#define EQUAL(got, wanted) do { long got_ = (got); if (got_ != (wanted)) { \
    printf("line %d: %s is %ld, not %s\n", __LINE__, #got, got_, #wanted); exit(1); } } while (0)
#define SIZE (1 << 20)
#define GID 3
#define ALL_RIGHTS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_mr *region;
static char *buffer;

/* What a peer must know. */
struct end {
    union ibv_gid gid;
    uint32_t qpn, rkey;
    uint64_t address;
};

static void open_device(int number)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    char name[16];

    snprintf(name, sizeof(name), "mlx5_%d", number);
    while (*devices && strcmp((*devices)->name, name))
        devices++;
    CHECK(*devices && (context = ibv_open_device(*devices)));
    CHECK((pd = ibv_alloc_pd(context)) && (cq = ibv_create_cq(context, 1024, NULL, NULL, 0)));
    buffer = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK((region = ibv_reg_mr(pd, buffer, SIZE, ALL_RIGHTS)));
}

static struct ibv_qp *new_qp(enum ibv_qp_type type, struct ibv_cq *its_cq, struct ibv_srq *srq)
{
    struct ibv_qp_init_attr init = {
        .send_cq = its_cq, .recv_cq = its_cq, .srq = srq, .cap = {16, srq ? 0 : 4096, 1, 1, 16}, .qp_type = type};
    struct ibv_qp *qp = ibv_create_qp(pd, &init);

    CHECK(qp);
    return qp;
}

static struct end end_of(struct ibv_qp *qp)
{
    struct end end = {.qpn = qp->qp_num, .rkey = region->rkey, .address = (uintptr_t)buffer};

    CHECK(!ibv_query_gid(context, 1, GID, &end.gid));
    return end;
}

static void move(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
    attr->qp_state = state;
    EQUAL(ibv_modify_qp(qp, attr, IBV_QP_STATE | mask), 0);
}

static void connect_to(struct ibv_qp *qp, struct end peer)
{
    struct ibv_qp_attr attr = {
        .port_num = 1, .qp_access_flags = ALL_RIGHTS, .path_mtu = IBV_MTU_1024, .dest_qp_num = peer.qpn,
        .timeout = 14, .retry_cnt = 3, .rnr_retry = 7, .min_rnr_timer = 12, .max_rd_atomic = 4, .max_dest_rd_atomic = 4,
        .ah_attr = {.port_num = 1, .is_global = 1, .grh = {.dgid = peer.gid, .sgid_index = GID, .hop_limit = 64}}};

    move(qp, &attr, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    move(qp, &attr, IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
         IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    move(qp, &attr, IBV_QPS_RTS,
         IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

/* A QP that is connected to itself. */
static struct ibv_qp *new_loop(struct ibv_cq *its_cq, struct ibv_srq *srq)
{
    struct ibv_qp *qp = new_qp(IBV_QPT_RC, its_cq, srq);

    connect_to(qp, end_of(qp));
    return qp;
}

static void post(struct ibv_qp *qp, enum ibv_wr_opcode opcode, struct end to, int offset, int length)
{
    struct ibv_sge piece = {(uintptr_t)buffer + offset, length, region->lkey};
    struct ibv_send_wr request = {.sg_list = &piece, .num_sge = 1, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED,
                                  .wr.rdma = {to.address, to.rkey}}, *bad;

    EQUAL(ibv_post_send(qp, &request, &bad), 0);
}

static void post_receive(struct ibv_qp *qp)
{
    struct ibv_sge piece = {(uintptr_t)buffer, SIZE, region->lkey};
    struct ibv_recv_wr request = {.sg_list = &piece, .num_sge = 1}, *bad;

    EQUAL(qp->srq ? ibv_post_srq_recv(qp->srq, &request, &bad) : ibv_post_recv(qp, &request, &bad), 0);
}

static int completion(struct ibv_cq *from)
{
    struct ibv_wc done;

    while (!ibv_poll_cq(from, 1, &done))
        usleep(20);
    return done.status;
}

static int is_readable(int fd, int milliseconds)
{
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds);
}

static void arguments(void)
{
    struct ibv_qp *qp = new_qp(IBV_QPT_RC, cq, NULL);
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT, .port_num = 1};
    int to_init = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
    char *pages = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct ibv_ah_attr local = {.port_num = 1, .is_global = 1, .grh.sgid_index = 9};

    EQUAL(ibv_dealloc_pd(pd), EBUSY);
    EQUAL(ibv_destroy_cq(cq), EBUSY);
    EQUAL(ibv_modify_qp(qp, &attr, to_init & ~IBV_QP_PORT), EINVAL);
    EQUAL(ibv_modify_qp(qp, &attr, to_init | IBV_QP_QKEY), EINVAL);
    attr.port_num = 2;
    EQUAL(ibv_modify_qp(qp, &attr, to_init), EINVAL);
    attr.qp_state = IBV_QPS_RTS;
    EQUAL(ibv_modify_qp(qp, &attr, IBV_QP_STATE), EINVAL);
    EQUAL(ibv_attach_mcast(qp, &(union ibv_gid){.raw = {0xff, 0x0e}}, 0), EINVAL);
    CHECK(!ibv_create_ah(pd, &local));
    REFUSED(ibv_reg_mr(pd, buffer, 0, 0), EINVAL);
    REFUSED(ibv_reg_mr(pd, buffer, SIZE, IBV_ACCESS_REMOTE_WRITE), EINVAL);
    REFUSED(ibv_reg_mr_iova(pd, buffer, SIZE, 1, 0), EINVAL);
    REFUSED(ibv_reg_mr(pd, pages, 8192, IBV_ACCESS_LOCAL_WRITE), EFAULT);
    CHECK(!munmap(pages + 4096, 4096));
    REFUSED(ibv_reg_mr(pd, pages, 4097, 0), EFAULT);
    CHECK(ibv_reg_mr(pd, pages, 4096, IBV_ACCESS_REMOTE_READ));
    REFUSED(ibv_create_cq(context, 1 << 22, NULL, NULL, 0), EINVAL);
    REFUSED(ibv_create_cq(context, 1, NULL, NULL, context->num_comp_vectors), EINVAL);
}

static void handles(void)
{
    struct ibv_context *other = ibv_open_device(context->device);

    CHECK(!ibv_import_pd(other, pd->handle) && !ibv_import_mr(ibv_alloc_pd(other), region->handle));
    CHECK(!ibv_import_pd(context, cq->handle) && !ibv_import_pd(context, 1000));
    CHECK(ibv_import_pd(context, pd->handle) && ibv_import_mr(pd, region->handle)->rkey == region->rkey);
}

static void missing(void)
{
    struct ibv_qp_init_attr raw = {.send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RAW_PACKET};
    struct ibv_wq_init_attr wq = {.wq_type = IBV_WQT_RQ, .max_wr = 1, .max_sge = 1, .pd = pd, .cq = cq};

    REFUSED(ibv_create_qp(pd, &raw), EOPNOTSUPP);
    REFUSED(ibv_create_wq(context, &wq), EOPNOTSUPP);
    REFUSED(ibv_create_counters(context, &(struct ibv_counters_init_attr){0}), EOPNOTSUPP);
    REFUSED(mlx5dv_alloc_var(context, 0), EOPNOTSUPP);
}

/* The address under which peers know a region need not be the program's. */
static void iova(void)
{
    struct ibv_qp *qp = new_loop(cq, NULL);
    struct ibv_mr *moved = ibv_reg_mr_iova(pd, buffer + 4100, SIZE / 2, 0x7004, ALL_RIGHTS);

    for (int i = 0; i < 100000; i++)
        buffer[SIZE - 100000 + i] = i % 251;
    post(qp, IBV_WR_RDMA_WRITE, (struct end){.address = 0x7004 + 11, .rkey = moved->rkey}, SIZE - 100000, 100000);
    EQUAL(completion(cq), IBV_WC_SUCCESS);
    CHECK(!memcmp(buffer + 4111, buffer + SIZE - 100000, 100000) && !buffer[4110] && !buffer[104111]);
}

/* Queues share their UAR pages, so most of these doorbells overwrite each other. */
static void doorbells(void)
{
    enum { QUEUES = 100 };
    struct ibv_comp_channel *channel = ibv_create_comp_channel(context);
    struct ibv_cq *cqs[QUEUES], *signalled;
    struct ibv_qp *qps[QUEUES];
    struct end self;
    void *unused;

    for (int i = 0; i < QUEUES; i++)
        qps[i] = new_loop(cqs[i] = ibv_create_cq(context, 4, NULL, channel, 0), NULL);
    self = end_of(qps[0]);
    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < QUEUES; i++)
            CHECK(!ibv_req_notify_cq(cqs[i], 0));
        for (int i = 0; i < QUEUES; i++)
            post(qps[i], IBV_WR_RDMA_WRITE, self, 64, 8);
        for (int i = 0; i < QUEUES; i++) {
            CHECK(!ibv_get_cq_event(channel, &signalled, &unused));
            ibv_ack_cq_events(signalled, 1);
            EQUAL(completion(signalled), IBV_WC_SUCCESS);
        }
        for (int i = 0; round < 2 && i < QUEUES; i++) {
            move(qps[i], &(struct ibv_qp_attr){0}, IBV_QPS_RESET, 0);
            connect_to(qps[i], end_of(qps[i]));
        }
    }
    CHECK(!is_readable(channel->fd, 10));
}

static void unread_events(void)
{
    struct ibv_comp_channel *channel = ibv_create_comp_channel(context);
    struct ibv_cq *cqs[2], *signalled;
    struct ibv_qp *qps[2];
    void *unused;

    for (int i = 0; i < 2; i++) {
        qps[i] = new_loop(cqs[i] = ibv_create_cq(context, 4, NULL, channel, 0), NULL);
        CHECK(!ibv_req_notify_cq(cqs[i], 0));
        post(qps[i], IBV_WR_RDMA_WRITE, end_of(qps[i]), 64, 8);
        EQUAL(completion(cqs[i]), IBV_WC_SUCCESS);
    }
    CHECK(!ibv_destroy_qp(qps[0]) && !ibv_destroy_cq(cqs[0]));
    CHECK(!ibv_get_cq_event(channel, &signalled, &unused) && signalled == cqs[1]);
    ibv_ack_cq_events(signalled, 1);
    CHECK(!fcntl(channel->fd, F_SETFL, O_NONBLOCK));
    CHECK(ibv_get_cq_event(channel, &signalled, &unused) && errno == EAGAIN);
    CHECK(!ibv_destroy_qp(qps[1]) && !ibv_destroy_cq(cqs[1]) && !ibv_destroy_comp_channel(channel));
}

static void expect_async(enum ibv_event_type type, void *object)
{
    struct ibv_async_event event;

    CHECK(!ibv_get_async_event(context, &event));
    EQUAL(event.event_type, type);
    CHECK(event.element.qp == object);
    ibv_ack_async_event(&event);
}

static void async_events(void)
{
    struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {.max_wr = 4, .max_sge = 1}});
    struct ibv_qp *qp = new_loop(cq, srq), *unheard = new_loop(cq, srq);
    struct ibv_srq_attr limit = {.srq_limit = 2};

    post_receive(qp);
    post_receive(qp);
    CHECK(!ibv_modify_srq(srq, &limit, IBV_SRQ_LIMIT) && !ibv_query_srq(srq, &limit) && limit.srq_limit == 2);
    post(qp, IBV_WR_SEND, end_of(qp), 0, 0);
    expect_async(IBV_EVENT_SRQ_LIMIT_REACHED, srq);
    move(qp, &(struct ibv_qp_attr){0}, IBV_QPS_ERR, 0);
    expect_async(IBV_EVENT_QP_LAST_WQE_REACHED, qp);
    move(unheard, &(struct ibv_qp_attr){0}, IBV_QPS_ERR, 0);
    CHECK(is_readable(context->async_fd, 5000) && !ibv_destroy_qp(unheard) && !is_readable(context->async_fd, 0));
    CHECK(!ibv_destroy_qp(qp) && !ibv_destroy_srq(srq));
}

static void multicast(void)
{
    struct ibv_ah_attr way = {
        .port_num = 1, .is_global = 1,
        .grh = {.dgid.raw = {[10] = 0xff, 0xff, 239, 1, 2, 3}, .sgid_index = GID, .hop_limit = 1}};
    struct ibv_qp *qps[2];
    struct ibv_qp_attr attr = {.port_num = 1, .qkey = 7};

    for (int i = 0; i < 2; i++) {
        move(qps[i] = new_qp(IBV_QPT_UD, cq, NULL), &attr, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
        move(qps[i], &attr, IBV_QPS_RTR, 0);
        move(qps[i], &attr, IBV_QPS_RTS, IBV_QP_SQ_PSN);
        CHECK(!ibv_attach_mcast(qps[i], &way.grh.dgid, 0));
        post_receive(qps[i]);
    }
    struct ibv_send_wr send = {.opcode = IBV_WR_SEND, .wr.ud = {ibv_create_ah(pd, &way), 0xffffff, 7}}, *bad;
    CHECK(send.wr.ud.ah && !ibv_post_send(qps[0], &send, &bad));
    EQUAL(completion(cq), IBV_WC_SUCCESS);
    EQUAL(completion(cq), IBV_WC_SUCCESS);
    EQUAL(ibv_destroy_qp(qps[0]), EBUSY);
    CHECK(!ibv_detach_mcast(qps[0], &way.grh.dgid, 0) && !ibv_destroy_qp(qps[0]));
}

static void shared_xrc(void)
{
    struct ibv_xrcd_init_attr file = {IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, fileno(tmpfile()), O_CREAT};
    struct ibv_context *other = ibv_open_device(context->device);
    struct ibv_xrcd *ours = ibv_open_xrcd(context, &file), *theirs = ibv_open_xrcd(other, &file);
    struct ibv_qp_init_attr_ex target = {.qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD, .xrcd = ours};
    struct ibv_qp *made = ibv_create_qp_ex(context, &target), *opened;
    struct ibv_qp_open_attr named = {
        IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE, made->qp_num, theirs, NULL, IBV_QPT_XRC_RECV};
    struct ibv_qp_init_attr init;
    struct ibv_qp_attr attr;

    file.oflags |= O_EXCL;
    REFUSED(ibv_open_xrcd(other, &file), EINVAL);
    CHECK((opened = ibv_open_qp(other, &named)) && !ibv_destroy_qp(made) && !ibv_close_xrcd(ours));
    CHECK(!ibv_query_qp(opened, &attr, IBV_QP_STATE, &init));
    /* libmlx5 44 crashes in destroying a QP that was opened, so that is left to the kernel. */
    file.oflags = O_CREAT;
    CHECK((named.xrcd = ibv_open_xrcd(context, &file)) && !ibv_close_device(other));
    REFUSED(ibv_open_qp(context, &named), EINVAL);
}

static struct mlx5dv_devx_obj *devx_create(uint32_t *in, size_t length, uint32_t *number)
{
    uint32_t out[4] = {0};
    struct mlx5dv_devx_obj *object = mlx5dv_devx_obj_create(context, in, length, out, sizeof(out));

    CHECK(object);
    *number = ntohl(out[2]);
    return object;
}

/* A QP with no rings, on an SRQ, so that failing it raises an event. */
static void devx(void)
{
    enum { CREATE_QP = 0x500, DESTROY_QP = 0x501, TO_ERROR = 0x507, QUERY_QP = 0x50b, TEARDOWN = 0x103, LAST_WQE = 0x13 };
    struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {.max_wr = 4, .max_sge = 1}});
    struct mlx5dv_srq dv_srq = {.comp_mask = MLX5DV_SRQ_MASK_SRQN};
    struct mlx5dv_cq dv_cq;
    struct mlx5dv_pd dv_pd;
    struct mlx5dv_obj all = {.cq = {cq, &dv_cq}, .srq = {srq, &dv_srq}, .pd = {pd, &dv_pd}};
    struct mlx5dv_devx_event_channel *channel = mlx5dv_devx_create_event_channel(context, 0);
    struct mlx5dv_devx_cmd_comp *answers = mlx5dv_devx_create_cmd_comp(context);
    uint32_t in[68] = {htonl(CREATE_QP << 16)}, out[2 + 116], qpn, *qpc = in + 6;
    uint16_t type = LAST_WQE;
    int counter = eventfd(0, 0);

    CHECK(channel && answers && !mlx5dv_init_obj(&all, MLX5DV_OBJ_CQ | MLX5DV_OBJ_SRQ | MLX5DV_OBJ_PD));
    qpc[1] = htonl(dv_pd.pdn), qpc[2] = htonl(1 << 15), qpc[39] = htonl(dv_cq.cqn), qpc[43] = htonl(1 << 24 | dv_srq.srqn);
    struct mlx5dv_devx_obj *qp = devx_create(in, sizeof(in), &qpn);
    CHECK(!mlx5dv_devx_subscribe_devx_event(channel, qp, sizeof(type), &type, 77));
    CHECK(!mlx5dv_devx_subscribe_devx_event_fd(channel, counter, qp, type));

    EQUAL(mlx5dv_devx_general_cmd(context, (uint32_t[4]){htonl(TEARDOWN << 16)}, 16, out, 16), EINVAL);
    EQUAL(mlx5dv_devx_obj_modify(qp, (uint32_t[4]){htonl(DESTROY_QP << 16), 0, htonl(qpn)}, 16, out, 16), EINVAL);
    EQUAL(mlx5dv_devx_obj_modify(qp, (uint32_t[4]){htonl(TO_ERROR << 16), 0, htonl(qpn + 1)}, 16, out, 16), EINVAL);
    EQUAL(mlx5dv_devx_obj_modify(qp, (uint32_t[4]){htonl(TO_ERROR << 16), 0, htonl(qpn)}, 16, out, 16), 0);
    EQUAL(mlx5dv_devx_get_event(channel, (void *)out, sizeof(out)), 8 + 64);
    CHECK(out[0] == 77 && (ntohl(out[2]) >> 16 & 0xff) == LAST_WQE && is_readable(counter, 5000));

    CHECK(!mlx5dv_devx_obj_query_async(qp, (uint32_t[4]){htonl(QUERY_QP << 16), 0, htonl(qpn)}, 16, 464, 88, answers));
    CHECK(is_readable(answers->fd, 5000) && !mlx5dv_devx_get_async_cmd_comp(answers, (void *)out, sizeof(out)));
    CHECK(out[0] == 88 && ntohl(out[2 + 6]) >> 28 == 6);
    CHECK(!mlx5dv_devx_obj_destroy(qp));
}

/* Closing the device stops its QPs at once, whatever the program has forgotten to destroy. */
static void closing(void)
{
    /* libmlx5 leaves the UAR of a forgotten QP mapped, which keeps the device open, unless that is the shared one. */
    setenv("MLX5_SHUT_UP_BF", "1", 1);
    open_device(0);

    struct ibv_context *closed = context;
    struct ibv_qp *target = new_qp(IBV_QPT_RC, cq, NULL), *qp;
    struct end there = end_of(target);

    open_device(0);
    connect_to(qp = new_qp(IBV_QPT_RC, cq, NULL), there);
    connect_to(target, end_of(qp));
    CHECK(!ibv_close_device(closed));
    buffer[0] = 1;
    post(qp, IBV_WR_RDMA_WRITE, there, 0, 1);
    EQUAL(completion(cq), IBV_WC_RETRY_EXC_ERR);
    EQUAL(*(char *)there.address, 0);
}

/* Forks a process with a QP that is connected to the one that this returns. The child has `*child` zero. */
static struct ibv_qp *fork_peer(int device, pid_t *child, struct end *peer)
{
    int sockets[2];

    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
    if (!(*child = fork())) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        open_device(device);
    }
    struct ibv_qp *qp = new_qp(IBV_QPT_RC, cq, NULL);
    struct end own = end_of(qp);
    int fd = sockets[!*child];

    CHECK(write(fd, &own, sizeof(own)) > 0 && read(fd, peer, sizeof(*peer)) > 0);
    connect_to(qp, *peer);
    for (int i = 0; i < 4096; i++)
        post_receive(qp);
    CHECK(write(fd, "", 1) > 0 && read(fd, &own, 1) > 0);
    return qp;
}

static void kill_peer(int device, enum ibv_wr_opcode opcode)
{
    struct end peer, other;
    pid_t victim, bystander;
    struct ibv_qp *qp = fork_peer(device, &victim, &peer), *unharmed = victim ? fork_peer(device, &bystander, &other) : 0;
    int status = IBV_WC_SUCCESS, outstanding = 0;

    while (!victim || !bystander)
        completion(cq);
    for (int done = 0; status == IBV_WC_SUCCESS; done++, outstanding--) {
        for (; outstanding < 8; outstanding++)
            post(qp, opcode, peer, 0, SIZE);
        if (done == 10)
            kill(victim, SIGKILL);
        status = completion(cq);
    }
    /* What has gone with its process cannot be read, as if the kernel had taken the key before the QP. */
    if (status != (opcode == IBV_WR_RDMA_READ ? IBV_WC_REM_ACCESS_ERR : opcode == IBV_WR_SEND ? IBV_WC_REM_OP_ERR : -1))
        EQUAL(status, IBV_WC_RETRY_EXC_ERR);
    CHECK(!ibv_destroy_qp(qp));
    post(unharmed, opcode, other, 0, SIZE);
    EQUAL(completion(cq), IBV_WC_SUCCESS);
}

static void killed(int device)
{
    CHECK((cq = ibv_create_cq(context, 8192, NULL, NULL, 0)));
    kill_peer(device, IBV_WR_RDMA_WRITE);
    kill_peer(device, IBV_WR_SEND);
    kill_peer(device, IBV_WR_RDMA_READ);
}

/* The peer runs another program, whose memory is none of the adapter's business, while it is being written to. */
static void replaced(void)
{
    CHECK((cq = ibv_create_cq(context, 8192, NULL, NULL, 0)));
    for (int round = 0; round < 3; round++) {
        struct end peer;
        pid_t child;
        struct ibv_qp *qp = fork_peer(0, &child, &peer);
        int status;

        while (!child && !*(volatile char *)buffer)
            usleep(100);
        if (!child)
            execl("/bin/sleep", "sleep", "0.1", NULL);
        memset(buffer, 1, SIZE);
        for (int i = 0; i < 8; i++)
            post(qp, IBV_WR_RDMA_WRITE, peer, 0, SIZE);
        while ((status = completion(cq)) == IBV_WC_SUCCESS)
            post(qp, IBV_WR_RDMA_WRITE, peer, 0, SIZE);
        EQUAL(status, IBV_WC_RETRY_EXC_ERR);
        CHECK(!ibv_destroy_qp(qp) && waitpid(child, &status, 0) == child && !status);
        memset(buffer, 0, SIZE);
    }
}

static void write_in(struct ibv_qp *loop)
{
    post(loop, IBV_WR_RDMA_WRITE, end_of(loop), 64, 8);
    EQUAL(completion(cq), IBV_WC_SUCCESS);
    CHECK(ibv_reg_mr(pd, buffer, SIZE, ALL_RIGHTS));
}

static void *outlive_main(void *loop)
{
    usleep(100000);
    write_in(loop);
    exit(0);
}

static void main_thread_ends(void)
{
    pthread_t thread;

    CHECK(!pthread_create(&thread, NULL, outlive_main, new_loop(cq, NULL)));
    pthread_exit(NULL);
}

static void closes_the_unknown(void)
{
    struct ibv_qp *loop = new_loop(cq, NULL);

    for (int fd = 3; fd < 64; fd++)
        if (fd != context->cmd_fd && fd != context->async_fd)
            close(fd);
    usleep(100000);
    write_in(loop);
}

/* What a READ has put into a buffer is no change in flight, under whichever key a fenced WRITE then sends it. */
static void registered_twice(void)
{
    struct ibv_qp *loop = new_loop(cq, NULL);
    struct ibv_mr *again = ibv_reg_mr(pd, buffer, SIZE, 0);
    struct ibv_sge in = {(uintptr_t)buffer, 256, region->lkey}, out = {(uintptr_t)buffer, 256, again->lkey};
    struct ibv_send_wr second = {.sg_list = &out, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE,
                                 .send_flags = IBV_SEND_SIGNALED | IBV_SEND_FENCE,
                                 .wr.rdma = {(uintptr_t)buffer + 16384, region->rkey}};
    struct ibv_send_wr first = {.next = &second, .sg_list = &in, .num_sge = 1, .opcode = IBV_WR_RDMA_READ,
                                .wr.rdma = {(uintptr_t)buffer + 8192, region->rkey}}, *bad;

    memset(buffer + 8192, 7, 256);
    EQUAL(ibv_post_send(loop, &first, &bad), 0);
    EQUAL(completion(cq), IBV_WC_SUCCESS);
    EQUAL(buffer[16384 + 255], 7);
}

/* A short data segment whose key's index is the QP's number begins as the control segment of WQE 0 does. */
static void key_like_a_qp(void)
{
    struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .cap = {16, 1, 3, 1, 0}, .qp_type = IBV_QPT_RC};
    struct ibv_qp *loop = ibv_create_qp(pd, &init);
    struct ibv_mr *alike = region;

    connect_to(loop, end_of(loop));
    while (alike->lkey >> 8 < loop->qp_num)
        CHECK((alike = ibv_reg_mr(pd, buffer, SIZE, 0)));
    EQUAL(alike->lkey >> 8, loop->qp_num);
    struct ibv_sge piece = {(uintptr_t)buffer, 8, alike->lkey}, pieces[] = {piece, piece, piece};
    struct ibv_send_wr request = {.sg_list = pieces, .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED,
                                  .wr.rdma = {(uintptr_t)buffer + 8192, region->rkey}}, *bad;

    for (int i = 0; i < 100; i++) {
        request.num_sge = i ? 3 : 1;
        EQUAL(ibv_post_send(loop, &request, &bad), 0);
        EQUAL(completion(cq), IBV_WC_SUCCESS);
    }
}

/* UCX resets a failed QP by DEVX, and leaves its last counter in the record. A neighbour's doorbell must not ring it. */
static void reset_by_devx(void)
{
    struct ibv_qp *stale = new_loop(cq, NULL);
    uint32_t in[4] = {htonl(0x50a << 16), 0, htonl(stale->qp_num)}, out[4];
    struct mlx5dv_qp rings = {0};

    write_in(stale);
    EQUAL(mlx5dv_devx_qp_modify(stale, in, sizeof(in), out, sizeof(out)), 0);
    EQUAL(mlx5dv_init_obj(&(struct mlx5dv_obj){.qp = {stale, &rings}}, MLX5DV_OBJ_QP), 0);
    EQUAL(rings.dbrec[MLX5_SND_DBR], 0);
}

/* NFS puts its XIDs into the upper half of remote addresses. This one starts as an inline segment of 16 bytes does. */
static void address_like_data(void)
{
    struct ibv_qp *loop = new_loop(cq, NULL);
    struct ibv_mr *far = ibv_reg_mr_iova(pd, buffer + 8192, 4096, 0x9234541000001000, ALL_RIGHTS);

    post(loop, IBV_WR_RDMA_WRITE, (struct end){.rkey = far->rkey, .address = 0x9234541000001000}, 0, 512);
    EQUAL(completion(cq), IBV_WC_SUCCESS);
}

/* A SEND that is posted with the UMR which moves its key does not send what the key led to before. */
static void key_moves(void)
{
    struct ibv_qp_init_attr_ex init = {
        .send_cq = cq, .recv_cq = cq, .cap = {16, 16, 1, 1, 128}, .qp_type = IBV_QPT_RC, .pd = pd,
        .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS, .send_ops_flags = IBV_QP_EX_WITH_SEND};
    struct ibv_qp *loop = mlx5dv_create_qp(context, &init, &(struct mlx5dv_qp_init_attr){
        .comp_mask = MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS, .send_ops_flags = MLX5DV_QP_EX_WITH_MKEY_CONFIGURE});
    struct mlx5dv_mkey *key = mlx5dv_create_mkey(&(struct mlx5dv_mkey_init_attr){pd, MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT, 4});
    struct ibv_qp_ex *sender = ibv_qp_to_qp_ex(loop);
    struct mlx5dv_qp_ex *direct = mlx5dv_qp_ex_from_ibv_qp_ex(sender);

    connect_to(loop, end_of(loop));
    for (int i = 1; i <= 2; i++) {
        ibv_wr_start(sender);
        sender->wr_flags = IBV_SEND_INLINE;
        mlx5dv_wr_mkey_configure(direct, key, 1, &(struct mlx5dv_mkey_conf_attr){0});
        mlx5dv_wr_set_mkey_layout_list(direct, 1, &(struct ibv_sge){(uintptr_t)buffer + i * 8192, 512, region->lkey});
        sender->wr_flags = IBV_SEND_SIGNALED;
        ibv_wr_send(sender);
        ibv_wr_set_sge(sender, key->lkey, 0, 512);
        EQUAL(ibv_wr_complete(sender), 0);
        usleep(100000);
        if (i == 2)
            memset(buffer + 8192, 9, 512);
        post_receive(loop);
        CHECK(completion(cq) == IBV_WC_SUCCESS && completion(cq) == IBV_WC_SUCCESS);
    }
}

static void device_memory_runs_out(void)
{
    while (ibv_alloc_dm(context, &(struct ibv_alloc_dm_attr){.length = 16384}))
        continue;
    EQUAL(errno, ENOMEM);
}

static void killed_within(void)
{
    killed(0);
}

static void killed_between(void)
{
    killed(1);
}

/* The child looks at a word while the parent writes all zeros and all ones to it in turn. */
static void whole_words(void)
{
    for (int size = 2; size <= 8; size *= 2) {
        struct end peer;
        pid_t child;
        struct ibv_qp *qp = fork_peer(0, &child, &peer);
        uint64_t ones = ~0ull >> (64 - 8 * size), seen;
        int status;

        while (!child) {
            seen = *(volatile uint64_t *)buffer;
            CHECK(seen == 0 || seen == ones);
        }
        memset(buffer + 8, 0xff, 8);
        for (int i = 0; i < 4000; i++) {
            post(qp, IBV_WR_RDMA_WRITE, peer, i % 2 * 8, size);
            if (i >= 15)
                EQUAL(completion(cq), IBV_WC_SUCCESS);
        }
        for (int i = 0; i < 15; i++)
            completion(cq);
        CHECK(!kill(child, SIGKILL) && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    }
}

static struct rdma_cm_event *expect_cm(struct rdma_event_channel *channel, enum rdma_cm_event_type type)
{
    static struct rdma_cm_event copy;
    static char data[256];
    struct rdma_cm_event *event;

    CHECK(!rdma_get_cm_event(channel, &event));
    EQUAL(event->event, type);
    copy = *event;
    if (event->param.conn.private_data_len)
        copy.param.conn.private_data = memcpy(data, event->param.conn.private_data, event->param.conn.private_data_len);
    rdma_ack_cm_event(event);
    return &copy;
}

static struct sockaddr *own_address(int port)
{
    static struct sockaddr_in address = {.sin_family = AF_INET};
    union ibv_gid gid;

    CHECK(!ibv_query_gid(context, 1, GID, &gid));
    memcpy(&address.sin_addr, gid.raw + 12, 4);
    address.sin_port = htons(port);
    return (struct sockaddr *)&address;
}

static void give_qp(struct rdma_cm_id *id)
{
    CHECK(!rdma_create_qp(id, NULL, &(struct ibv_qp_init_attr){.cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC}));
}

static struct rdma_cm_id *ask(struct rdma_event_channel *channel, int port)
{
    struct rdma_conn_param terms = {"hello", 6, .responder_resources = 2, .initiator_depth = 4, .retry_count = 5};
    struct rdma_cm_id *id;

    CHECK(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) && !rdma_resolve_addr(id, NULL, own_address(port), 2000));
    expect_cm(channel, RDMA_CM_EVENT_ADDR_RESOLVED);
    CHECK(!rdma_resolve_route(id, 2000));
    expect_cm(channel, RDMA_CM_EVENT_ROUTE_RESOLVED);
    give_qp(id);
    CHECK(!rdma_connect(id, &terms));
    return id;
}

static void connections(void)
{
    struct rdma_event_channel *server = rdma_create_event_channel(), *client = rdma_create_event_channel();
    struct rdma_cm_id *listener, *second, *taken;
    struct rdma_cm_event *event;
    pid_t child;

    CHECK(!rdma_create_id(server, &listener, NULL, RDMA_PS_TCP) && !rdma_create_id(server, &second, NULL, RDMA_PS_TCP));
    CHECK(!rdma_bind_addr(listener, own_address(7000)) && !rdma_listen(listener, 4));
    CHECK(rdma_bind_addr(second, own_address(7000)) && errno == EADDRINUSE);

    ask(client, 7001);
    EQUAL(expect_cm(client, RDMA_CM_EVENT_REJECTED)->status, 8);

    ask(client, 7000);
    event = expect_cm(server, RDMA_CM_EVENT_CONNECT_REQUEST);
    CHECK(event->listen_id == listener && !strcmp(event->param.conn.private_data, "hello"));
    CHECK(event->param.conn.responder_resources == 4 && event->param.conn.initiator_depth == 2);
    CHECK(!rdma_reject(event->id, "no", 3));
    event = expect_cm(client, RDMA_CM_EVENT_REJECTED);
    CHECK(event->status == 28 && !strcmp(event->param.conn.private_data, "no"));

    if (!(child = fork())) {
        execl("/proc/self/exe", "checks", "connect_and_die", NULL);
        exit(1);
    }
    give_qp(taken = expect_cm(server, RDMA_CM_EVENT_CONNECT_REQUEST)->id);
    CHECK(!rdma_accept(taken, NULL));
    expect_cm(server, RDMA_CM_EVENT_ESTABLISHED);
    CHECK(expect_cm(server, RDMA_CM_EVENT_DISCONNECTED)->id == taken);

    /* A request that nobody has read goes with its listener. */
    ask(client, 7000);
    CHECK(is_readable(server->fd, 5000) && !rdma_destroy_id(listener) && !is_readable(server->fd, 0));
    expect_cm(client, RDMA_CM_EVENT_REJECTED);
    CHECK(!fcntl(client->fd, F_SETFL, O_NONBLOCK) && rdma_get_cm_event(client, &event) && errno == EAGAIN);
}

static _Atomic pid_t waiter;

static void *take_one_event(void *channel)
{
    struct rdma_cm_event *event;

    waiter = gettid();
    CHECK(!rdma_get_cm_event(channel, &event) && !rdma_ack_cm_event(event));
    return NULL;
}

/* Whether that thread sleeps in a read, which is where the library waits. */
static int is_waiting(void)
{
    char path[64];
    int number = -1;
    FILE *file;

    snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", waiter);
    if ((file = fopen(path, "r"))) {
        number = fscanf(file, "%d", &number) == 1 ? number : -1;
        fclose(file);
    }
    return number == SYS_read;
}

/* As rping ends: a thread that waits for an event gets it or waits on, whatever is destroyed under it. */
static void closed_under_a_waiter(void)
{
    int free_before = dup(0), free_after;

    close(free_before);
    for (int round = 0; round < 300; round++) {
        struct rdma_event_channel *channel = rdma_create_event_channel(), copy = *channel;
        struct rdma_cm_id *id;
        pthread_t thread;

        CHECK(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
        waiter = 0;
        CHECK(!pthread_create(&thread, NULL, take_one_event, &copy));
        while (!is_waiting())
            usleep(100);
        if (round % 10)
            CHECK(!rdma_resolve_addr(id, NULL, own_address(7000), 1000));
        CHECK(!rdma_destroy_id(id));
        rdma_destroy_event_channel(channel);
        usleep(1000);
        pthread_cancel(thread);
        CHECK(!pthread_join(thread, NULL));
    }
    /* librdmacm keeps a few descriptors of its own, and none for each thread that was cancelled. */
    free_after = dup(0);
    CHECK(free_after < free_before + 10);
}

static void connect_and_die(void)
{
    struct rdma_event_channel *channel = rdma_create_event_channel();

    ask(channel, 7000);
    expect_cm(channel, RDMA_CM_EVENT_ESTABLISHED);
    raise(SIGKILL);
}

static void undumpable(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    REFUSED(ibv_open_device(context->device), EPERM);
}

/* Leaves a bit of everything for the kernel to free. */
static void litter(void)
{
    uint32_t in[4] = {htonl(0x800 << 16)}, number;

    new_loop(cq, ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {.max_wr = 4, .max_sge = 1}}));
    CHECK(ibv_alloc_mw(pd, IBV_MW_TYPE_2) && mlx5dv_devx_umem_reg(context, buffer, SIZE, 0));
    devx_create(in, sizeof(in), &number);
    multicast();
    raise(SIGKILL);
}

int main(int count, char **words)
{
#define NAMED(check) {#check, check}
    const struct {
        const char *name;
        void (*run)(void);
    } checks[] = {NAMED(arguments), NAMED(handles), NAMED(missing), NAMED(iova), NAMED(doorbells), NAMED(unread_events),
                  NAMED(async_events), NAMED(multicast), NAMED(shared_xrc), NAMED(devx), NAMED(closing),
                  NAMED(killed_within), NAMED(killed_between), NAMED(whole_words), NAMED(connections),
                  NAMED(replaced), NAMED(main_thread_ends), NAMED(closes_the_unknown), NAMED(registered_twice),
                  NAMED(key_like_a_qp), NAMED(reset_by_devx), NAMED(address_like_data), NAMED(key_moves),
                  NAMED(device_memory_runs_out), NAMED(closed_under_a_waiter), NAMED(connect_and_die),
                  NAMED(undumpable), NAMED(litter)};

    alarm(60);
    for (size_t i = 0; count == 2 && i < sizeof(checks) / sizeof(*checks); i++)
        if (!strcmp(words[1], checks[i].name)) {
            open_device(0);
            checks[i].run();
            return 0;
        }
    puts("usage: checks NAME");
    return 2;
}
