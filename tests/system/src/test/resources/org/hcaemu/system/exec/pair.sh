# shellcheck shell=bash
# Sourced by the lane's scripts.

# tcp_pair PORT SERVER CLIENT: runs a server, and its client once it listens. Both must succeed.
tcp_pair() {
    local listening server
    printf -v listening ':%04X 0+:0000 0A' "$1"
    eval "$2" >server.out 2>&1 &
    server=$!
    until grep -qsE "$listening" /proc/net/tcp /proc/net/tcp6 || ! kill -0 $server 2>/dev/null; do
        sleep 0.02
    done
    eval "$3" || { cat server.out && return 1; }
    wait $server || { cat server.out && return 1; }
}

# cm_pair SERVER CLIENT: the same over RDMA CM, whose listeners are not listed. The client asks until it is not refused.
cm_pair() {
    local server tries=0
    eval "$1" >server.out 2>&1 &
    server=$!
    until sleep 0.2 && eval "$2" >client.out 2>&1; do
        if ((++tries == 50)) || ! grep -qE 'REJECTED|Unexpected CM event bl blka 8' client.out; then
            cat client.out server.out
            return 1
        fi
    done
    cat client.out
    wait $server || { cat server.out && return 1; }
}
