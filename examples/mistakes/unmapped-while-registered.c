/*
 * Unmaps a buffer that is still registered, as a stale registration cache does, and then receives into it. A card would
 * write to the old pages, and the program would look for its message in vain.
 *
 *     cc -o unmapped examples/mistakes/unmapped-while-registered.c -libverbs
 *     bin/hcaemu exec ./unmapped
 */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define CHECK(ok) do { if (!(ok)) { perror(#ok); exit(2); } } while (0)
#define SIZE 4096
#define GRH 40

int main(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    CHECK(devices && devices[0]);
    struct ibv_context *context = ibv_open_device(devices[0]);
    CHECK(context);
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_cq *cq = ibv_create_cq(context, 2, NULL, NULL, 0);
    struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 16}, .qp_type = IBV_QPT_UD};
    struct ibv_qp *qp = ibv_create_qp(pd, &init);
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = 1};
    struct ibv_ah_attr self = {.port_num = 1, .is_global = 1, .grh = {.sgid_index = 1, .hop_limit = 1}};

    CHECK(qp && !ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN));
    CHECK(!ibv_query_gid(context, 1, self.grh.sgid_index, &self.grh.dgid));

    char *buffer = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct ibv_mr *region = ibv_reg_mr(pd, buffer, SIZE, IBV_ACCESS_LOCAL_WRITE);
    CHECK(region);

    /* The mistake: the same address gets new pages, and the old registration is used for them. */
    CHECK(!munmap(buffer, SIZE));
    CHECK(mmap(buffer, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == buffer);

    struct ibv_sge room = {(uintptr_t)buffer, SIZE, region->lkey}, text = {(uintptr_t)"hello", 6, 0};
    struct ibv_recv_wr receive = {.sg_list = &room, .num_sge = 1}, *bad_receive;
    struct ibv_send_wr send = {.sg_list = &text, .num_sge = 1, .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_INLINE,
                               .wr.ud = {ibv_create_ah(pd, &self), qp->qp_num, attr.qkey}}, *bad_send;
    struct ibv_wc done;

    CHECK(send.wr.ud.ah && !ibv_post_recv(qp, &receive, &bad_receive) && !ibv_post_send(qp, &send, &bad_send));
    while (!ibv_poll_cq(cq, 1, &done))
        continue;
    printf("%s; the buffer holds \"%s\"\n", ibv_wc_status_str(done.status), buffer + GRH);
    return 0;
}
