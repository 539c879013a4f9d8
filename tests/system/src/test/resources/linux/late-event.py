"""Arms, posts and polls many times, and takes the one event only at the end, so cmd_sn never moves."""
import pyverbs.enums as e
from pyverbs.addr import AHAttr, GlobalRoute
from pyverbs.cq import CQ, CompChannel
from pyverbs.device import Context
from pyverbs.mr import MR
from pyverbs.pd import PD
from pyverbs.qp import QP, QPAttr, QPCap, QPInitAttr
from pyverbs.wr import SGE, SendWR

GID, ROUNDS = 3, 20
RIGHTS = e.IBV_ACCESS_LOCAL_WRITE | e.IBV_ACCESS_REMOTE_WRITE

with Context(name="mlx5_0") as context:
    pd, channel = PD(context), CompChannel(context)
    cq, memory = CQ(context, 8, None, channel), MR(pd, 64, RIGHTS)
    qp = QP(pd, QPInitAttr(qp_type=e.IBV_QPT_RC, scq=cq, rcq=cq, cap=QPCap(max_send_wr=8)))
    path = QPAttr()
    path.dest_qp_num, path.qp_access_flags, path.timeout = qp.qp_num, RIGHTS, 14
    path.ah_attr = AHAttr(is_global=1, gr=GlobalRoute(dgid=context.query_gid(1, GID), sgid_index=GID))
    qp.to_rts(path)

    write = SendWR(opcode=e.IBV_WR_RDMA_WRITE, num_sge=1, sg=[SGE(memory.buf, 8, memory.lkey)])
    write.set_wr_rdma(memory.rkey, memory.buf + 8)
    for _ in range(ROUNDS):
        cq.req_notify()
        qp.post_send(write)
        completions = []
        while not completions:
            _, completions = cq.poll()
        assert completions[0].status == e.IBV_WC_SUCCESS

    channel.get_cq_event(cq)
    cq.ack_events(1)
    print(ROUNDS, "completions, and then the event")
