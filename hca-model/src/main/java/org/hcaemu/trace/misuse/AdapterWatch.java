package org.hcaemu.trace.misuse;

import java.util.List;
import java.util.Optional;
import org.agrona.collections.Int2IntHashMap;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.Qp2errIn;
import org.hcaemu.trace.AdapterFaulted;
import org.hcaemu.trace.BlueFlameWritten;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.CommandNotDelivered;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.DeviceMemoryMissed;
import org.hcaemu.trace.DoorbellIgnored;
import org.hcaemu.trace.DoorbellRung;
import org.hcaemu.trace.EqUpdated;
import org.hcaemu.trace.EqeWritten;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.FunctionStopped;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.PacketTooLong;
import org.hcaemu.trace.PacketUnrouted;
import org.hcaemu.trace.PageFaultEnded;
import org.hcaemu.trace.PageFaultRaised;
import org.hcaemu.trace.PayloadWritten;
import org.hcaemu.trace.PortChanged;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.ResetUnnoticed;
import org.hcaemu.trace.RingFailed;
import org.hcaemu.trace.SignatureFailed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.trace.WqeFetched;
import org.hcaemu.trace.WqeRejected;
import org.hcaemu.trace.WqeRetired;

/** Follows one adapter's queues, and hands each event to the rules that it concerns. */
final class AdapterWatch {
    private final Witness witness;
    private final WatchedQueues queues = new WatchedQueues();
    private final PayloadWatch payloads;
    private final ConnectionRules connections;
    private final CommandRules commands;
    private final KnownQps qps = new KnownQps();
    private final KnownKeys keys;
    private final KeyRules keyRules;
    private final OrphanedReceives orphans;
    private final DcRules targets;
    private final PageFaultRules paging;
    private final InjectedFaults injected;
    private final Int2IntHashMap eqConsumers = new Int2IntHashMap(-1);

    AdapterWatch(Witness witness, List<ConnectionRules> hosts, List<KnownKeys> allKeys) {
        this.witness = witness;
        injected = new InjectedFaults(witness);
        payloads = new PayloadWatch(witness);
        paging = new PageFaultRules(witness, payloads);
        connections = new ConnectionRules(witness, qps, hosts);
        commands = new CommandRules(witness, qps);
        hosts.add(connections);
        targets = new DcRules(witness);
        keys = new KnownKeys(witness.host);
        allKeys.add(keys);
        keyRules = new KeyRules(witness, keys, allKeys);
        orphans = new OrphanedReceives(keyRules);
    }

    void onEvent(Event event) {
        if (event instanceof WqeAnnounced announced) {
            WatchedSendQueue queue = queues.send(announced.number());
            if (queue != null) {
                if (queue.isFirstToSend(announced)) {
                    connections.onFirstSend(announced.number());
                }
                queue.onAnnounced(announced);
            }
        } else if (event instanceof WqeRetired retired) {
            WatchedSendQueue queue = queues.send(retired.number());
            if (queue != null) {
                queue.onRetired(retired);
            }
        } else if (event instanceof WqeFetched fetched) {
            onFetched(fetched);
        } else if (event instanceof PayloadWritten written) {
            payloads.onDeviceWrite(written);
        } else if (event instanceof CqeWritten written) {
            onCqe(written);
        } else if (event instanceof DoorbellRung rung) {
            onDoorbell(rung);
        } else {
            onRarerEvent(event);
        }
    }

    private void onFetched(WqeFetched fetched) {
        WatchedReceiveQueue queue = queues.receive(fetched.kind(), fetched.number());
        if (queue != null) {
            queue.onFetched();
        } else if (fetched.kind() == QueueKind.SEND) {
            paging.onSendWqe(fetched);
        }
    }

    private void onRarerEvent(Event event) {
        if (event instanceof BlueFlameWritten written) {
            Optional.ofNullable(queues.send(written.number())).ifPresent(queue -> queue.onBlueFlame(written));
        } else if (event instanceof CqArmed armed) {
            Optional.ofNullable(queues.cq(armed.cqn())).ifPresent(cq -> cq.onArmed(armed, eqConsumers));
        } else if (event instanceof EqeWritten written) {
            Eqe eqe = new Eqe().wrap(written.eqe().buffer(), 0);
            if (eqe.eventType() == EventType.COMP) {
                Optional.ofNullable(queues.cq(eqe.completion().cqNumber())).ifPresent(cq -> cq.onEvent(written));
            }
        } else if (event instanceof EqUpdated updated) {
            eqConsumers.put(updated.eqn(), updated.consumer());
        } else if (event instanceof CommandExecuted executed) {
            onCommand(executed);
        } else if (event instanceof CommandNotDelivered undelivered) {
            commands.onNotDelivered(undelivered);
        } else if (event.topic() == Topic.STATE) {
            onState(event);
        } else {
            onFault(event);
        }
    }

    private void onDoorbell(DoorbellRung rung) {
        WatchedSendQueue queue = queues.send(rung.number());
        if (queue == null) {
            return;
        }
        boolean firstOfQp = queue.isUnused() && rung.kind() == QueueKind.SEND;
        queue.onDoorbell(rung);
        if (firstOfQp) {
            WatchedReceiveQueue receives = queues.receive(QueueKind.RECEIVE, rung.number());
            if (receives != null) {
                receives.checkRecordShared(queue);
            }
        }
    }

    private void onCqe(CqeWritten written) {
        WatchedCq cq = queues.cq(written.cqn());
        if (cq != null) {
            cq.onCqe(written);
            if (WatchedCq.failsQueue(witness.cqe(written))) {
                orphans.onReceiveError(cq);
                Optional.ofNullable(queues.send(written.cqe().qpn())).ifPresent(queue -> queue.onError(cq, written));
            }
        }
        if (witness.cqe(written).opcode() == CqeOpcode.REQ_ERR) {
            Cqe cqe = written.cqe();
            Optional.ofNullable(queues.send(cqe.qpn())).ifPresent(WatchedSendQueue::onErrorCqe);
            if (!injected.explainsSendError(cqe.qpn())) {
                connections.onSendError(new ErrorCqe().wrap(cqe.buffer(), cqe.offset()), written.parts());
            }
        }
    }

    private void onCommand(CommandExecuted executed) {
        orphans.reportPolled();
        if (executed.status() != CommandStatus.OK) {
            if (!injected.explainsCommand()) {
                commands.onFailure(executed);
            }
            return;
        }
        qps.onCommand(executed);
        connections.onCommand(executed);
        targets.onCommand(executed);
        keys.onCommand(executed);
        if (executed.opcode() == CreateCqIn.OPCODE) {
            Optional.ofNullable(queues.cq(
                            CommandRules.output(executed, new CreateCqOut()).cqn()))
                    .ifPresent(cq -> cq.describe(
                            CommandRules.input(executed, new CreateCqIn()).cqContext()));
        } else if (executed.opcode() == Qp2errIn.OPCODE) {
            Optional.ofNullable(queues.send(
                            CommandRules.input(executed, new Qp2errIn()).qpn()))
                    .ifPresent(WatchedSendQueue::onDrain);
        }
    }

    private void onState(Event event) {
        if (event instanceof QueueCreated created) {
            onCreated(created);
        } else if (event instanceof QueueDestroyed destroyed) {
            Optional.ofNullable(queues.remove(destroyed.kind(), destroyed.number()))
                    .ifPresent(queue -> {
                        orphans.onReleased(queue);
                        queue.onReleased();
                    });
        } else if (event instanceof QpStateChanged changed) {
            connections.onState(changed);
            qps.onState(changed);
            Optional.ofNullable(queues.send(changed.qpn()))
                    .ifPresent(queue -> queue.onState(changed, qps.wasReset(changed.qpn())));
        } else if (event instanceof PortChanged changed) {
            connections.onPort(changed);
        } else if (event instanceof FunctionStopped stopped) {
            if (!witness.concurrent) {
                queues.all().forEach(WatchedQueue::onReleased);
            }
            orphans.reportAll();
            queues.clear();
            qps.clear();
            connections.clear();
            targets.clear();
            keys.clear();
            paging.clear();
            if (stopped.reset()) {
                witness.startAnew();
            }
        }
    }

    private void onCreated(QueueCreated created) {
        if (created.resized()) {
            return;
        }
        switch (created.kind()) {
            case CQ -> queues.add(new WatchedCq(witness, created));
            case EQ -> eqConsumers.put(created.number(), 0);
            case SEND, ETHERNET_SEND -> queues.add(new WatchedSendQueue(witness, created, payloads, keys));
            default -> queues.add(new WatchedReceiveQueue(witness, created));
        }
    }

    private void onFault(Event event) {
        if (event instanceof RingFailed failed && failed.kind() == QueueKind.CQ && failed.overrun()) {
            Optional.ofNullable(queues.cq(failed.number())).ifPresent(cq -> cq.onOverrun(failed));
        } else if (event instanceof WqeRejected rejected) {
            Optional.ofNullable(queues.send(rejected.number())).ifPresent(queue -> queue.onRejected(rejected));
        } else if (event instanceof KeyRefused refused) {
            if (!queues.explains(refused) && !(witness.concurrent && orphans.takes(refused))) {
                keyRules.judge(refused);
            }
        } else if (event instanceof PacketUnrouted dropped) {
            connections.onUnrouted(dropped);
        } else if (event instanceof PageFaultRaised fault) {
            paging.onRaised(fault);
        } else if (event instanceof PageFaultEnded ended) {
            paging.onEnded(ended);
        } else if (event instanceof PacketRefused refused) {
            connections.onRefused(refused);
            targets.onRefused(refused);
            keyRules.judge(refused);
            if (refused.reason() == PacketRefused.Reason.NO_RECEIVE_WQE
                    && checkSwappedCounter(QueueKind.RECEIVE, refused.qpn())) {
                connections.explainMissingReceives(refused.qpn());
            }
        } else {
            onLoss(event);
        }
    }

    private void onLoss(Event event) {
        if (event instanceof PacketTooLong lost) {
            witness.report(Rule.MTU_ABOVE_PORT, "the port", lost.summary(), List.of());
        } else if (event instanceof RingFailed failed && failed.kind() == QueueKind.CQ) {
            String seen =
                    "its ring can't be written: its memory is not mapped, or is a UMEM without the right to write";
            witness.report(Rule.MKEY_VIOLATION, failed.kind().label(failed.number()), seen, List.of());
        } else if (event instanceof FrameDropped dropped && dropped.reason() == FrameDropped.Reason.NO_RECEIVE_WQE) {
            checkSwappedCounter(QueueKind.ETHERNET_RECEIVE, dropped.value());
        } else if (event instanceof DeviceMemoryMissed missed) {
            witness.report(Rule.DEVICE_MEMORY_MISSED, "device memory", missed.summary(), List.of());
        } else if (event instanceof SignatureFailed failed) {
            keyRules.judge(failed);
        } else if (event instanceof DoorbellIgnored ignored) {
            StrayDoorbells.judge(queues, ignored);
        } else if (event instanceof ResetUnnoticed unnoticed) {
            witness.report(Rule.RESET_UNDER_DRIVER, "the adapter", unnoticed.summary(), List.of());
        } else if (event instanceof AdapterFaulted faulted) {
            injected.onFault(faulted);
            if (faulted.kind() == AdapterFaulted.Kind.FATAL) {
                queues.clear(); // the driver had no chance to finish with them
            }
        }
    }

    private boolean checkSwappedCounter(QueueKind kind, int number) {
        WatchedReceiveQueue queue = queues.receive(kind, number);
        return queue != null && queue.checkSwappedCounter();
    }

    void reportPending() {
        queues.all().forEach(WatchedQueue::reportPending);
        orphans.reportAll();
        connections.reportPending();
        paging.reportPending();
        injected.reportPending();
    }
}
