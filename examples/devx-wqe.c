/*
 * Drives the adapter without the verbs' data path: it makes a key, a CQ and an RC QP with DEVX commands, writes an RDMA
 * WRITE's WQE by hand, rings the doorbell, and reads the CQE.
 *
 *     cc -o devx-wqe examples/devx-wqe.c -libverbs -lmlx5
 *     bin/guest ./devx-wqe
 *
 * Fields are placed as `hcaemu layout NAME` shows them: the offset of a dword, and the lowest bit within it.
 */
#include <infiniband/mlx5dv.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(ok) do { if (!(ok)) { perror(#ok); exit(2); } } while (0)

enum { CREATE_MKEY = 0x200, CREATE_CQ = 0x400, CREATE_QP = 0x500, RST2INIT_QP = 0x502, INIT2RTR_QP, RTR2RTS_QP };
enum { MKC = 0x10, CQC = 0x10, QPC = 0x18, PATH = QPC + 0x18 }; /* where the contexts lie in their commands */
enum { LOG_RING = 6, RING = 1 << LOG_RING, PORT = 1, GID = 1 };

/* All that the adapter reaches: one UMEM. Each ring fills a page. */
static struct memory {
    struct mlx5_cqe64 cq[RING];
    struct {
        struct mlx5_wqe_ctrl_seg control;
        struct mlx5_wqe_raddr_seg remote;
        struct mlx5_wqe_data_seg data;
        char unused[16];
    } sq[RING];
    char from[32], to[32];
    __be32 cq_record[2], qp_record[2];
} __attribute__((aligned(4096))) memory = {.from = "written by hand"};

static struct ibv_context *context;
static __be32 in[0x110 / 4], out[0x10 / 4];

static void set(int offset, int lowest_bit, uint32_t value)
{
    in[offset / 4] |= htobe32(value << lowest_bit);
}

static void set64(int offset, uint64_t value)
{
    set(offset, 0, value >> 32);
    set(offset + 4, 0, value);
}

static void begin(int opcode)
{
    memset(in, 0, sizeof in);
    set(0x00, 16, opcode);
}

/* Sends a CREATE command, and returns the new object's number. */
static uint32_t create(struct mlx5dv_devx_obj **object)
{
    CHECK(*object = mlx5dv_devx_obj_create(context, in, sizeof in, out, sizeof out));
    return be32toh(out[2]) & 0xffffff;
}

static void modify(struct mlx5dv_devx_obj *qp, uint32_t qpn)
{
    set(0x08, 0, qpn);
    set(PATH + 0x24, 16, PORT); /* vhca_port_num */
    CHECK(!mlx5dv_devx_obj_modify(qp, in, sizeof in, out, sizeof out));
}

static uint32_t create_key(uint32_t pdn, uint32_t umem)
{
    struct mlx5dv_devx_obj *key;

    begin(CREATE_MKEY);
    set(MKC + 0x00, 8, 1);    /* access_mode: MTT */
    set(MKC + 0x00, 10, 0xb); /* lr, lw and rw */
    set(MKC + 0x04, 8, 0xffffff); /* qpn: any */
    set(MKC + 0x0c, 0, pdn);
    set64(MKC + 0x10, (uintptr_t)&memory); /* start_addr */
    set64(MKC + 0x18, sizeof memory);      /* len */
    set(0x0c, 30, 1);                      /* mkey_umem_valid */
    set(0x64, 0, umem);
    return create(&key) << 8;
}

static uint32_t create_cq(uint32_t uar, uint32_t umem)
{
    struct mlx5dv_devx_obj *cq;
    uint32_t eqn;

    for (int i = 0; i < RING; i++)
        memory.cq[i].op_own = MLX5_CQE_INVALID << 4;
    CHECK(!mlx5dv_devx_query_eqn(context, 0, &eqn));
    begin(CREATE_CQ);
    set(CQC + 0x00, 25, 1); /* dbr_umem_valid */
    set(CQC + 0x04, 0, umem);
    set(CQC + 0x0c, 24, LOG_RING);
    set(CQC + 0x0c, 0, uar);
    set(CQC + 0x14, 0, eqn);
    set64(CQC + 0x38, offsetof(struct memory, cq_record));
    set64(0x50, offsetof(struct memory, cq));
    set(0x58, 0, umem);
    set(0x5c, 31, 1); /* cq_umem_valid */
    return create(&cq);
}

static uint32_t create_qp(struct mlx5dv_devx_obj **qp, uint32_t pdn, uint32_t cqn, uint32_t uar, uint32_t umem)
{
    begin(CREATE_QP);
    set(QPC + 0x00, 11, 3); /* pm_state: migrated; st stays 0, RC */
    set(QPC + 0x04, 0, pdn);
    set(QPC + 0x08, 11, LOG_RING); /* log_sq_size */
    set(QPC + 0x0c, 0, uar);
    set(QPC + 0x7c, 0, cqn); /* cqn_snd */
    set(QPC + 0x9c, 0, cqn); /* cqn_rcv */
    set64(QPC + 0xa0, offsetof(struct memory, qp_record));
    set(QPC + 0xac, 24, 3); /* rq_type: no receive queue */
    set(QPC + 0xd0, 28, 1); /* dbr_umem_valid */
    set(QPC + 0xe4, 0, umem);
    set64(0x100, offsetof(struct memory, sq));
    set(0x108, 0, umem);
    set(0x10c, 31, 1); /* wq_umem_valid */
    return create(qp);
}

static void connect_to_itself(struct mlx5dv_devx_obj *qp, uint32_t qpn, struct ibv_pd *pd)
{
    /* The kernel finds the MAC address that belongs to a GID when it makes an address handle. */
    struct ibv_ah_attr address = {.port_num = PORT, .is_global = 1, .grh = {.sgid_index = GID, .hop_limit = 64}};
    struct mlx5dv_ah handle = {0};
    struct mlx5dv_obj query = {.ah.out = &handle};

    CHECK(!ibv_query_gid(context, PORT, GID, &address.grh.dgid));
    CHECK(query.ah.in = ibv_create_ah(pd, &address));
    CHECK(!mlx5dv_init_obj(&query, MLX5DV_OBJ_AH));

    begin(RST2INIT_QP);
    set(QPC + 0x90, 14, 1); /* rwe */
    modify(qp, qpn);

    begin(INIT2RTR_QP);
    set(QPC + 0x08, 29, IBV_MTU_1024);
    set(QPC + 0x08, 24, 30); /* log_msg_max */
    set(QPC + 0x14, 0, qpn); /* remote_qpn */
    set(PATH + 0x08, 16, GID);
    set(PATH + 0x08, 0, 64);     /* hop_limit */
    set(PATH + 0x20, 0, 0xc000); /* udp_sport */
    memcpy((char *)in + PATH + 0x10, address.grh.dgid.raw, 16);
    memcpy((char *)in + PATH + 0x26, handle.av->rmac, 6);
    modify(qp, qpn);

    begin(RTR2RTS_QP);
    set(QPC + 0x70, 16, 7);   /* retry_count */
    set(PATH + 0x08, 27, 14); /* ack_timeout */
    modify(qp, qpn);
}

/* The order is the contract: the WQE, then the doorbell record, then the doorbell. */
static void post_write(uint32_t qpn, uint32_t key, struct mlx5dv_devx_uar *uar)
{
    uint64_t doorbell;

    mlx5dv_set_ctrl_seg(&memory.sq[0].control, 0, MLX5_OPCODE_RDMA_WRITE, 0, qpn, MLX5_WQE_CTRL_CQ_UPDATE, 3, 0, 0);
    memory.sq[0].remote.raddr = htobe64((uintptr_t)memory.to);
    memory.sq[0].remote.rkey = htobe32(key);
    mlx5dv_set_data_seg(&memory.sq[0].data, sizeof memory.from, key, (uintptr_t)memory.from);
    atomic_thread_fence(memory_order_seq_cst);
    memory.qp_record[MLX5_SND_DBR] = htobe32(1);
    atomic_thread_fence(memory_order_seq_cst);
    memcpy(&doorbell, &memory.sq[0].control, sizeof doorbell);
    *(volatile uint64_t *)uar->reg_addr = doorbell;
}

int main(void)
{
    struct ibv_device **devices;
    struct mlx5dv_pd pd = {0};
    struct mlx5dv_obj query = {.pd.out = &pd};
    struct mlx5dv_devx_umem *umem;
    struct mlx5dv_devx_uar *uar;
    struct mlx5dv_devx_obj *qp;

    CHECK(devices = ibv_get_device_list(NULL));
    while (*devices && !mlx5dv_is_supported(*devices))
        devices++;
    CHECK(*devices);
    CHECK(context = mlx5dv_open_device(*devices, &(struct mlx5dv_context_attr){.flags = MLX5DV_CONTEXT_FLAGS_DEVX}));
    CHECK(query.pd.in = ibv_alloc_pd(context));
    CHECK(!mlx5dv_init_obj(&query, MLX5DV_OBJ_PD));
    CHECK(uar = mlx5dv_devx_alloc_uar(context, MLX5DV_UAR_ALLOC_TYPE_NC));
    CHECK(umem = mlx5dv_devx_umem_reg(context, &memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE));

    uint32_t key = create_key(pd.pdn, umem->umem_id);
    uint32_t cqn = create_cq(uar->page_id, umem->umem_id);
    uint32_t qpn = create_qp(&qp, pd.pdn, cqn, uar->page_id, umem->umem_id);
    connect_to_itself(qp, qpn, query.pd.in);
    post_write(qpn, key, uar);

    /* On the first pass over the ring, an entry is software's once it is valid and its owner bit is 0. */
    struct mlx5_cqe64 *cqe = &memory.cq[0];
    while (mlx5dv_get_cqe_opcode(cqe) == MLX5_CQE_INVALID || mlx5dv_get_cqe_owner(cqe) != 0)
        atomic_thread_fence(memory_order_seq_cst);
    atomic_thread_fence(memory_order_seq_cst);
    memory.cq_record[0] = htobe32(1);
    printf("CQE opcode %#x for WQE %u; the target holds \"%s\"\n", mlx5dv_get_cqe_opcode(cqe),
           be16toh(cqe->wqe_counter), memory.to);
    return mlx5dv_get_cqe_opcode(cqe) != MLX5_CQE_REQ;
}
