# shellcheck shell=bash
# Fetches QEMU, kernels and tools into the cache. Each entry is built under a lock and appears by one rename, so
# several runs can share the cache. Nothing is installed on the host: apt works on a private state, and dpkg only unpacks.

: "${cache:?}"

say() {
    echo "hcaemu: $*" >&2
}

# cached NAME BUILDER ARGUMENT...: makes $cache/NAME, unless it exists, by running BUILDER DIRECTORY ARGUMENT...
cached() {
    local entry=$cache/$1 apt=$cache/$1.apt builder=$2
    shift 2
    [[ -d $entry ]] && return
    mkdir -p "$cache"
    exec {lock}>"$entry.lock"
    flock "$lock"
    if [[ ! -d $entry ]]; then
        say "fetching ${entry##*/} into $cache"
        rm -rf "$entry.new" "$entry.apt"
        mkdir "$entry.new"
        "$builder" "$entry.new" "$@" >"$entry.log" 2>&1 </dev/null &
        if ! wait $!; then
            tail -n 8 "$entry.log" >&2
            rm -rf "$entry.new" "$entry.apt"
            say "could not fetch ${entry##*/}; the whole log is $entry.log"
            exit 125
        fi
        rm -rf "$entry.apt" "$entry.log"
        mv "$entry.new" "$entry"
    fi
    exec {lock}>&-
}

# Runs an apt program on the private state in $apt, in which no package is installed.
private() {
    local program=$1 sources=()
    shift
    [[ -f $apt/sources.list ]] && sources=(-o "Dir::Etc::sourcelist=$apt/sources.list" -o Dir::Etc::sourceparts=-
        -o Dir::Etc::preferences=- -o Dir::Etc::preferencesparts=- -o APT::Default-Release=)
    mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial"
    : >"$apt/status"
    # The host's hooks look after the host's own package state, so they must not run.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$apt/apt.conf"
    setpriv --pdeathsig TERM "$program" -c "$apt/apt.conf" "${sources[@]}" -o "Dir::State::lists=$apt/lists" \
        -o "Dir::Cache=$apt/cache" -o "Dir::State::status=$apt/status" -o "Dir::State::extended_states=$apt/states" \
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}

# unpack DIRECTORY: unpacks all that has been downloaded, with /bin, /sbin and /lib merged into /usr.
unpack() {
    local name package
    for name in bin sbin lib lib64; do
        mkdir -p "$1/usr/$name"
        ln -sfn "usr/$name" "$1/$name"
    done
    for package in "$apt"/cache/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x -C "$1" --keep-directory-symlink --no-same-owner
        rm "$package"
    done
}

# install_into DIRECTORY PACKAGE...: unpacks packages and all that they depend on.
install_into() {
    private apt-get install -y --download-only --no-install-recommends -- "${@:2}"
    unpack "$1"
}

# extract_into DIRECTORY PACKAGE...: unpacks these packages alone.
extract_into() {
    (cd "$apt/cache/archives" && private apt-get download -- "${@:2}")
    unpack "$1"
}

host_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 -E "/$1/?\$" || true
}

# use_debian SUITE...: points the private state at Debian, whatever the host's distribution. A host that has no Debian
# mirror or keys gets both from its own debootstrap and debian-archive-keyring packages.
use_debian() {
    local mirror=${HCAEMU_DEBIAN_MIRROR:-$(host_mirror debian)} security suite
    local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    if [[ -z $mirror || ! -f $keyring ]]; then
        private apt-get update
        extract_into "$apt/keys" debootstrap debian-archive-keyring
        keyring=$apt/keys$keyring
        mirror=${mirror:-$(sed -n 's/^DEF_MIRROR="\(.*\)"$/\1/p' "$apt/keys/usr/sbin/debootstrap")}
    fi
    security=$(host_mirror debian-security)
    mkdir -p "$apt"
    for suite; do
        if [[ $suite == *-security ]]; then
            echo "deb [arch=amd64 signed-by=$keyring] ${security:-${mirror%/}-security} $suite main"
        else
            echo "deb [arch=amd64 signed-by=$keyring] $mirror $suite main"
        fi
    done >"$apt/sources.list"
    private apt-get update
}

# debian_program ROOT PATH: sets $program to the words that run an unpacked program with its own loader and libraries.
debian_program() {
    local libraries=$1/usr/lib/x86_64-linux-gnu
    program=("$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$1$2")
}

# QEMU has a vfio-user client from 10.1 on, which Debian 13 has only as a backport.
build_qemu() {
    use_debian trixie trixie-backports
    install_into "$1" {qemu-system-x86,qemu-system-common,qemu-system-data,seabios}/trixie-backports
}

build_boot_tools() {
    use_debian trixie
    install_into "$1" busybox-static kmod
}

# build_kernel DIRECTORY SERIES
build_kernel() {
    local series=linux-image-amd64 package version module
    [[ $2 == 6.1 ]] || series=linux-image-$2-amd64
    use_debian bookworm bookworm-security
    package=$(private apt-cache depends "$series" | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')
    version=${package#linux-image-}
    extract_into "$1" "$package"
    mv "$1/boot/vmlinuz-$version" "$1/vmlinuz"
    # An emulated CPU is slow to decompress, so the modules that every boot loads are kept plain.
    find "$1/usr/lib/modules" -name '*.ko.xz' \( -path '*/infiniband/*' -o -path '*/mellanox/*' \) |
        while read -r module; do "$cache/boot-tools/usr/bin/busybox" unxz "$module"; done
    debian_program "$cache/boot-tools" /usr/sbin/depmod
    "${program[@]}" -b "$1" "$version"
}

# build_tools DIRECTORY PACKAGE...
build_tools() {
    private apt-get update
    install_into "$@"
    # Left to the guests, this would be done again at every boot, on an emulated CPU.
    [[ ! -x /usr/bin/python3 ]] || /usr/bin/python3 -m compileall -q -s "$1" -p / "$1/usr/lib/python3/dist-packages"
}
