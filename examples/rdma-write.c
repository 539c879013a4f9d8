/*
 * An ordinary verbs program: it connects two RC QPs of one adapter, and copies a string with one RDMA WRITE.
 *
 *     cc -o rdma-write examples/rdma-write.c -libverbs
 *     bin/hcaemu exec ./rdma-write
 *
 * With the argument "lkey" or "rkey" it uses a key that it has deregistered, and libmlx5 prints the error CQE.
 */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(ok) do { if (!(ok)) { perror(#ok); exit(2); } } while (0)

static void connect_qp(struct ibv_qp *qp, struct ibv_qp *peer)
{
    struct ibv_qp_attr attr = {
        .port_num = 1, .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
        .path_mtu = IBV_MTU_1024, .dest_qp_num = peer->qp_num, .timeout = 14, .retry_cnt = 7,
        .ah_attr = {.port_num = 1, .is_global = 1, .grh = {.sgid_index = 1, .hop_limit = 64}},
    };

    CHECK(!ibv_query_gid(qp->context, 1, attr.ah_attr.grh.sgid_index, &attr.ah_attr.grh.dgid));
    attr.qp_state = IBV_QPS_INIT;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                    IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                    IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

int main(int argc, char **argv)
{
    static struct { char from[32], to[32]; } memory = {"hello, ConnectX", ""};
    const char *wrong = argc > 1 ? argv[1] : "";
    const int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
    struct ibv_device **devices;
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_mr *mr, *gone;
    struct ibv_cq *cq;
    struct ibv_qp *qp, *peer;

    setenv("MLX5_DEBUG_FILE", "/dev/stderr", 0); /* where libmlx5 prints error CQEs */
    CHECK((devices = ibv_get_device_list(NULL)) && devices[0]);
    CHECK(context = ibv_open_device(devices[0]));
    CHECK(pd = ibv_alloc_pd(context));
    CHECK(mr = ibv_reg_mr(pd, &memory, sizeof memory, access));
    CHECK(cq = ibv_create_cq(context, 4, NULL, NULL, 0));

    struct ibv_qp_init_attr shape = {
        .qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq, .cap = {.max_send_wr = 1, .max_send_sge = 1},
    };
    CHECK(qp = ibv_create_qp(pd, &shape));
    CHECK(peer = ibv_create_qp(pd, &shape));
    connect_qp(qp, peer);
    connect_qp(peer, qp);

    struct ibv_sge from = {(uintptr_t)memory.from, sizeof memory.from, mr->lkey};
    struct ibv_send_wr *refused, write = {
        .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED, .sg_list = &from, .num_sge = 1,
        .wr.rdma = {(uintptr_t)memory.to, mr->rkey},
    };
    if (*wrong) {
        CHECK(gone = ibv_reg_mr(pd, &memory, sizeof memory, access));
        *(strcmp(wrong, "lkey") ? &write.wr.rdma.rkey : &from.lkey) = gone->lkey;
        CHECK(!ibv_dereg_mr(gone));
    }
    CHECK(!ibv_post_send(qp, &write, &refused));

    struct ibv_wc completion;
    int polled;
    while (!(polled = ibv_poll_cq(cq, 1, &completion)))
        continue;
    CHECK(polled == 1);
    printf("%s: %s; the target holds \"%s\"\n", ibv_get_device_name(devices[0]),
           ibv_wc_status_str(completion.status), memory.to);

    CHECK(!ibv_destroy_qp(peer) && !ibv_destroy_qp(qp) && !ibv_destroy_cq(cq));
    CHECK(!ibv_dereg_mr(mr) && !ibv_dealloc_pd(pd) && !ibv_close_device(context));
    ibv_free_device_list(devices);
    return completion.status != IBV_WC_SUCCESS;
}
