/*
 * A verbs program that survives a QP error. It copies blocks with RDMA WRITEs between two RC QPs of one adapter. When a
 * WRITE fails, it takes the flushed completions, resets and reconnects both QPs, and goes on from the first block that
 * was not confirmed. Half way it runs its argument, if it has one, as a shell command.
 *
 *     cc -o reconnect examples/reconnect.c -libverbs
 *     bin/hcaemu exec ./reconnect 'hcactl fail_qp'
 */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(ok) do { if (!(ok)) { perror(#ok); exit(2); } } while (0)

enum { BLOCKS = 256, BLOCK = 4096, DEPTH = 8, MOST_RECONNECTS = 10 };

static struct { char from[BLOCKS][BLOCK], to[BLOCKS][BLOCK]; } memory;

/* Each connection starts at a PSN of its own, so that a late packet of the one before is not taken for a new one. */
static void connect_qp(struct ibv_qp *qp, struct ibv_qp *peer, uint32_t psn)
{
    struct ibv_qp_attr attr = {
        .port_num = 1, .qp_access_flags = IBV_ACCESS_REMOTE_WRITE, .rq_psn = psn, .sq_psn = psn,
        .path_mtu = IBV_MTU_1024, .dest_qp_num = peer->qp_num, .timeout = 14, .retry_cnt = 7,
        .ah_attr = {.port_num = 1, .is_global = 1, .grh = {.sgid_index = 1, .hop_limit = 64}},
    };

    CHECK(!ibv_query_gid(qp->context, 1, attr.ah_attr.grh.sgid_index, &attr.ah_attr.grh.dgid));
    attr.qp_state = IBV_QPS_RESET;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE));
    attr.qp_state = IBV_QPS_INIT;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                    IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                    IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

static void post_block(struct ibv_qp *qp, struct ibv_mr *mr, int block)
{
    struct ibv_sge from = {(uintptr_t)memory.from[block], BLOCK, mr->lkey};
    struct ibv_send_wr *refused, write = {
        .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED, .sg_list = &from, .num_sge = 1,
        .wr.rdma = {(uintptr_t)memory.to[block], mr->rkey},
    };

    CHECK(!ibv_post_send(qp, &write, &refused));
}

static enum ibv_wc_status next_status(struct ibv_cq *cq)
{
    struct ibv_wc completion;
    int polled;

    while (!(polled = ibv_poll_cq(cq, 1, &completion)))
        continue;
    CHECK(polled == 1);
    return completion.status;
}

int main(int argc, char **argv)
{
    const char *half_way = argc > 1 ? argv[1] : NULL;
    struct ibv_device **devices;
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_mr *mr;
    struct ibv_cq *cq;
    struct ibv_qp *qp, *peer;
    int posted = 0, confirmed = 0, reconnects = 0;

    for (int block = 0; block < BLOCKS; block++)
        memset(memory.from[block], 1 + block % 255, BLOCK);
    CHECK((devices = ibv_get_device_list(NULL)) && devices[0]);
    CHECK(context = ibv_open_device(devices[0]));
    CHECK(pd = ibv_alloc_pd(context));
    CHECK(mr = ibv_reg_mr(pd, &memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE));
    CHECK(cq = ibv_create_cq(context, DEPTH, NULL, NULL, 0));

    struct ibv_qp_init_attr shape = {
        .qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq, .cap = {.max_send_wr = DEPTH, .max_send_sge = 1},
    };
    CHECK(qp = ibv_create_qp(pd, &shape));
    CHECK(peer = ibv_create_qp(pd, &shape));
    connect_qp(qp, peer, 0);
    connect_qp(peer, qp, 0);

    while (confirmed < BLOCKS) {
        while (posted < BLOCKS && posted - confirmed < DEPTH)
            post_block(qp, mr, posted++);
        if (half_way && confirmed == BLOCKS / 2) {
            CHECK(!system(half_way));
            half_way = NULL;
        }
        enum ibv_wc_status status = next_status(cq);
        if (status == IBV_WC_SUCCESS) {
            confirmed++;
            continue;
        }
        printf("block %d: %s; reconnecting\n", confirmed, ibv_wc_status_str(status));
        CHECK(++reconnects <= MOST_RECONNECTS);
        while (--posted > confirmed)
            next_status(cq);
        connect_qp(qp, peer, reconnects << 16);
        connect_qp(peer, qp, reconnects << 16);
    }

    int differs = memcmp(memory.from, memory.to, sizeof memory.to) != 0;
    printf("the copy is %s, after %d reconnect(s)\n", differs ? "wrong" : "right", reconnects);
    CHECK(!ibv_destroy_qp(peer) && !ibv_destroy_qp(qp) && !ibv_destroy_cq(cq));
    CHECK(!ibv_dereg_mr(mr) && !ibv_dealloc_pd(pd) && !ibv_close_device(context));
    ibv_free_device_list(devices);
    return differs;
}
