// Device memory, DMA memcpy, reserved QP numbers and a new UDP source port, through libmlx5.
#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) ((holds) ? (void)0 : (printf("line %d: %s\n", __LINE__, strerror(errno)), exit(1)))

static void connect_to_itself(struct ibv_qp *qp)
{
    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_INIT, .port_num = 1, .path_mtu = IBV_MTU_1024, .dest_qp_num = qp->qp_num,
        .ah_attr = {.is_global = 1, .port_num = 1, .grh = {.sgid_index = 3, .hop_limit = 1}},
    };
    CHECK(!ibv_query_gid(qp->context, 1, 3, &attr.ah_attr.grh.dgid));
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                    IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                    IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

int main(void)
{
    struct ibv_context *context = ibv_open_device(ibv_get_device_list(NULL)[0]);
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_cq *cq = ibv_create_cq(context, 4, NULL, NULL, 0);
    struct ibv_qp_init_attr_ex init = {
        .send_cq = cq, .recv_cq = cq, .cap = {.max_send_wr = 4, .max_send_sge = 1}, .qp_type = IBV_QPT_RC, .pd = pd,
        .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS, .send_ops_flags = IBV_QP_EX_WITH_SEND,
    };
    struct mlx5dv_qp_init_attr copying = {
        .comp_mask = MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS, .send_ops_flags = MLX5DV_QP_EX_WITH_MEMCPY,
    };
    struct ibv_qp *qp = mlx5dv_create_qp(context, &init, &copying);
    CHECK(qp);
    connect_to_itself(qp);
    CHECK(!mlx5dv_modify_qp_udp_sport(qp, 55555));

    uint32_t reserved;
    CHECK(!mlx5dv_reserved_qpn_alloc(context, &reserved) && reserved != qp->qp_num);
    for (int i = 1; i < 64; i++) {
        uint32_t next;
        CHECK(!mlx5dv_reserved_qpn_alloc(context, &next) && !mlx5dv_reserved_qpn_dealloc(context, next));
    }
    CHECK(!mlx5dv_reserved_qpn_dealloc(context, reserved));

    struct ibv_dm *first = ibv_alloc_dm(context, &(struct ibv_alloc_dm_attr){.length = 100});
    struct ibv_dm *dm = ibv_alloc_dm(context, &(struct ibv_alloc_dm_attr){.length = 9000});
    CHECK(first && dm);
    struct ibv_mr *mr = ibv_reg_dm_mr(pd, dm, 64, 8900, IBV_ACCESS_ZERO_BASED | IBV_ACCESS_LOCAL_WRITE);
    CHECK(mr && ibv_free_dm(dm) == EBUSY);
    CHECK(!ibv_memcpy_to_dm(dm, 64, "copied!", 8));

    struct ibv_qp_ex *sender = ibv_qp_to_qp_ex(qp);
    ibv_wr_start(sender);
    sender->wr_flags = IBV_SEND_SIGNALED;
    mlx5dv_wr_memcpy(mlx5dv_qp_ex_from_ibv_qp_ex(sender), mr->lkey, 8800, mr->lkey, 0, 8);
    CHECK(!ibv_wr_complete(sender));
    struct ibv_wc done;
    while (!ibv_poll_cq(cq, 1, &done)) {
    }
    char text[8];
    CHECK(done.status == IBV_WC_SUCCESS && !ibv_memcpy_from_dm(text, dm, 8864, sizeof text));
    CHECK(!ibv_dereg_mr(mr) && !ibv_free_dm(dm));
    puts(text);
}
