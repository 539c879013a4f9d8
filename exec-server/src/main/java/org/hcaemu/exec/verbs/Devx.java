package org.hcaemu.exec.verbs;

import java.util.Set;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.command.CommandOpcode;

/** DEVX: a process's own commands, which reach the adapter under its user context, and only for its own objects. */
final class Devx {
    // Each method about an object has these attributes.
    private static final int HANDLE = Methods.DRIVER;
    private static final int IN = Methods.DRIVER + 1;
    private static final int OUT = Methods.DRIVER + 2;

    private static final int ASYNC_FILE = Methods.DRIVER + 2;
    private static final int ASYNC_ID = Methods.DRIVER + 3;
    private static final int ASYNC_LENGTH = Methods.DRIVER + 4;

    private static final int QUERY_ESW_VPORT_CONTEXT = 0x752;
    private static final int QUERY_LAG = 0x842;

    /** The commands that concern no object, and that Linux lets through. */
    private static final Set<Integer> GENERAL = Set.of(
            CommandOpcode.QUERY_HCA_CAP,
            CommandOpcode.QUERY_ADAPTER,
            CommandOpcode.QUERY_ISSI,
            CommandOpcode.QUERY_VPORT_STATE,
            CommandOpcode.QUERY_VPORT_COUNTER,
            CommandOpcode.QUERY_NIC_VPORT_CONTEXT,
            CommandOpcode.QUERY_HCA_VPORT_CONTEXT,
            CommandOpcode.QUERY_ROCE_ADDRESS,
            CommandOpcode.QUERY_VNIC_ENV,
            CommandOpcode.QUERY_ESW_FUNCTIONS,
            CommandOpcode.QUERY_CONG_PARAMS,
            CommandOpcode.QUERY_CONG_STATISTICS,
            CommandOpcode.NOP,
            QUERY_ESW_VPORT_CONTEXT,
            QUERY_LAG);

    private Devx() {}

    static void addTo(Methods methods) {
        methods.method(Methods.DEVX, Methods.DRIVER, "mlx5dv_devx_general_cmd", Devx::general);
        methods.method(Methods.DEVX, Methods.DRIVER + 2, "mlx5dv_devx_query_eqn", request -> {
            Errno.within("the vector", request.value(Methods.DRIVER), 0, 0);
            request.put(Methods.DRIVER + 1, request.card.queues().completionEq());
        });
        methods.method(Methods.DEVX_OBJ, Methods.DRIVER, "mlx5dv_devx_obj_create", Devx::create);
        methods.method(
                Methods.DEVX_OBJ,
                Methods.DRIVER + 1,
                "mlx5dv_devx_obj_destroy",
                request -> request.context.objects.destroy(request.value(HANDLE), DevxObject.class));
        methods.method(Methods.DEVX_OBJ, Methods.DRIVER + 2, "mlx5dv_devx_obj_modify", request -> {
            DevxCommand command = about(request, false);
            command.run(request, OUT);
            request.object(HANDLE, UserObject.class).onCommand(command.header.opcode());
        });
        methods.method(Methods.DEVX_OBJ, Methods.DRIVER + 3, "mlx5dv_devx_obj_query", request -> about(request, true)
                .run(request, OUT));
        methods.method(Methods.DEVX_OBJ, Methods.DRIVER + 4, "mlx5dv_devx_obj_query_async", request -> {
            DevxChannel channel = request.file(ASYNC_FILE, DevxChannel.class);
            int length =
                    Errno.within("the output's length", request.value(ASYNC_LENGTH), 0, DevxChannel.LONGEST_OUTPUT);
            channel.answer(request.value(ASYNC_ID), about(request, true).run(request.card, length));
        });
    }

    static void requireDevx(Request request) {
        Errno.require(request.context.uid() != Card.KERNEL, "the context was opened without DEVX");
    }

    private static void general(Request request) {
        DevxCommand command = new DevxCommand(request, Methods.DRIVER);
        if (command.header.opcode() != CommandOpcode.QUERY_HCA_CAP) {
            requireDevx(request);
        }
        Errno.require(GENERAL.contains(command.header.opcode()), command.name() + " is no general command");
        command.run(request, Methods.DRIVER + 1);
    }

    private static void create(Request request) {
        requireDevx(request);
        DevxCommand command = new DevxCommand(request, IN);
        DevxKind kind = DevxKind.createdBy(command.header);
        if (kind == null) {
            throw Errno.missing("making an object with " + command.name());
        }
        command.confine();
        request.add(HANDLE, new DevxObject(request, kind, command, OUT));
    }

    /** A command that queries or changes the object of the request's handle, and no other. */
    private static DevxCommand about(Request request, boolean query) {
        requireDevx(request);
        DevxCommand command = new DevxCommand(request, IN);
        int opcode = command.header.opcode();
        Errno.require(
                command.name().startsWith("QUERY_") == query
                        && DevxKind.createdBy(command.header) == null
                        && !DevxKind.destroysAny(opcode),
                command.name() + " does not " + (query ? "query" : "change") + " an object");
        UserObject object = request.object(HANDLE, UserObject.class);
        DevxKind kind = object.devxKind();
        long named = kind == null ? -1 : kind.numberIn(Layouts.commandInput(opcode), command.in);
        Errno.require(named >= 0 && (int) named == object.number(), command.name() + " does not name " + object);
        command.confine();
        return command;
    }
}
