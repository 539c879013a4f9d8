package org.hcaemu.system.linux;

/** Linux's NVMe-oF target in guest 0, which serves the file {@code /dev/shm/disk} under the name {@code disk}. */
final class NvmeTarget {
    private NvmeTarget() {}

    /** A shell line that waits until a disk opens, which is some time after its node has appeared. */
    static String awaitDisk(String node) {
        return "timeout 120 sh -c 'until head -c 0 " + node + " 2>/dev/null; do sleep 0.2; done'";
    }

    /** The disk's first contents are the output of a command. */
    static void start(Guests guests, String contents) {
        guests.run(0, """
                modprobe nvmet_rdma
                mount -t configfs none /sys/kernel/config
                %s >/dev/shm/disk
                cd /sys/kernel/config/nvmet
                mkdir subsystems/disk subsystems/disk/namespaces/1 ports/1
                echo 1 >subsystems/disk/attr_allow_any_host
                cd subsystems/disk/namespaces/1
                echo 1 >buffered_io; echo /dev/shm/disk >device_path; echo 1 >enable
                cd ../../../../ports/1
                echo rdma >addr_trtype; echo ipv4 >addr_adrfam; echo 192.0.2.1 >addr_traddr; echo 4420 >addr_trsvcid
                ln -s /sys/kernel/config/nvmet/subsystems/disk subsystems
                """.formatted(contents));
    }
}
