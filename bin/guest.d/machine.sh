# shellcheck shell=bash
# Makes one guest: its initramfs and its QEMU command line.

# What the guest needs before it has its root file system.
boot_modules=(virtio_pci virtio_console 9pnet_virtio 9p overlay)

# The release that a bzImage names in its setup header.
kernel_release() {
    local at
    [[ $(dd if="$1" bs=1 skip=514 count=4 status=none | tr -d '\0') == HdrS ]] || refuse "$1 is not an x86 kernel image"
    at=$(od -An -tu2 -j526 -N2 "$1")
    dd if="$1" bs=1 skip=$((at + 512)) count=128 status=none | tr '\0' ' ' | LC_ALL=C sed -n '1s/ .*//p'
}

# KVM that the CPU does not support itself (PVM, as in some clouds) can't run an ordinary kernel at a useful speed.
choose_accelerator() {
    if [[ -r /dev/kvm && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
        echo kvm
    else
        echo tcg
    fi
}

# Fills $run/initramfs with what all guests share.
prepare_initramfs() {
    local tree=$run/initramfs busybox=$cache/boot-tools/usr/bin/busybox module count=10
    mkdir -p "$tree"/{bin,modules}
    cp "$busybox" "$tree/bin"
    cp -r "$parts/init" "$parts/session" "$parts/commands" "$tree"
    debian_program "$cache/boot-tools" /usr/sbin/modprobe
    "${program[@]}" -C /dev/null -d "$modules" -S "$release" --show-depends -a "${boot_modules[@]}" >"$run/modules" ||
        refuse "kernel $release needs ${boot_modules[*]}, built in or under $modules/lib/modules (see --modules)"
    while read -r module; do
        case $module in
            *.xz) "$busybox" xzcat "$module" ;;
            *.zst) zstd -dcq "$module" ;;
            *.gz) "$busybox" zcat "$module" ;;
            *) cat "$module" ;;
        esac >"$tree/modules/$((count++)).ko"
    done < <(sed -n 's/^insmod \(.*\.ko[.a-z]*\).*/\1/p' "$run/modules" | awk '!seen[$0]++')
}

# setting NAME VALUE: one line that any shell reads back as it was.
setting() {
    printf "%s='%s'\n" "$1" "${2//\'/\'\\\'\'}"
}

# write_initramfs RANK MODE
write_initramfs() {
    {
        setting RANK "$1"
        setting HOSTS "$hosts"
        setting TERM "${TERM:-dumb}"
        setting mode "$2"
        setting command "$command"
        setting end_of_output "$end_of_output"
        setting mtu "$mtu"
        setting folder "$folder"
        setting host_path "$PATH"
        setting window "$(stty size 2>/dev/null || echo 24 80)"
        setting soft_roce "${soft_roce[$1]:-}"
    } >"$run/initramfs/settings"
    (cd "$run/initramfs" && find . | bin/busybox cpio -o -H newc -R 0:0 2>/dev/null) >"$run/initramfs.$1"
}

# share TAG FOLDER [OPTIONS]
share() {
    arguments+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:+,$3}")
}

# port NAME BACKEND
port() {
    arguments+=(-chardev "$2,id=$1" -device "virtserialport,chardev=$1,name=$1")
}

# qemu_arguments RANK MODE: sets $arguments. Half of the default memory lies above 4 GiB, as on any real server.
qemu_arguments() {
    arguments=(-nodefaults -no-user-config -display none -nic none -no-reboot -cpu max -smp 2
        -machine "q35,memory-backend=ram,max-ram-below-4g=1G,sata=off,smbus=off,i8042=off"
        -object "memory-backend-memfd,id=ram,share=on,size=$memory"
        -kernel "$kernel" -initrd "$run/initramfs.$1" -serial "file:$run/console.$1"
        -append "console=ttyS0 quiet panic=-1 mitigations=off log_buf_len=4M cryptomgr.notests no_timer_check no5lvl $append"
        -device virtio-serial-pci)
    [[ $accelerator == kvm ]] && arguments+=(-accel kvm)
    arguments+=(-accel tcg)
    share host / readonly=on
    share tools "$tools" readonly=on
    share modules "$modules/lib/modules/$release" readonly=on
    share folder "$folder"
    share shared "$run/shared"
    port stdout "file,path=$run/stdout.$1"
    port stderr "file,path=$run/stderr.$1"
    port control "socket,path=$run/control"
    case $2 in
        terminal) arguments+=(-chardev "stdio,id=terminal,signal=off" -device "virtconsole,chardev=terminal") ;;
        script) port stdin stdio ;;
    esac
    if [[ ${soft_roce[$1]:-} ]]; then
        arguments+=(-netdev "stream,id=net,server=off,addr.type=unix,addr.path=$run/net.$1"
            -device "virtio-net-pci,netdev=net,romfile=,mac=52:54:00:00:00:$(printf %02x $(($1 + 1)))")
    else
        arguments+=(-device "pcie-root-port,id=rp,chassis=1" -device
            "{\"driver\":\"vfio-user-pci\",\"x-msg-timeout\":120000,\"bus\":\"rp\",\"socket\":{\"type\":\"unix\",\"path\":\"$run/hca.$1\"}}")
    fi
}
