# shellcheck shell=bash
# Sourced by the lane's scripts.

# await_tcp PORT: waits until a program listens, for a minute at most.
await_tcp() {
    local listening deadline=$((SECONDS + 60))
    printf -v listening ':%04X 0+:0000 0A' "$1"
    until grep -qsE "$listening" /proc/net/tcp /proc/net/tcp6 || ((SECONDS > deadline)); do
        sleep 0.02
    done
}

# cm_client CLIENT: RDMA CM's listeners are not listed, so this runs the client until it is not refused.
cm_client() {
    local tries=0
    until sleep 0.2 && eval "$1" >client.out 2>&1; do
        if ((++tries == 50)) || ! grep -qE 'REJECTED, error 8|Unexpected CM event bl blka 8' client.out; then
            cat client.out
            return 1
        fi
    done
    cat client.out
}

# pair SERVER CLIENT: both must succeed.
pair() {
    eval "$1" >server.out 2>&1 &
    local server=$!
    eval "$2" && wait $server || { cat server.out && return 1; }
}

# tcp_pair PORT SERVER CLIENT
tcp_pair() {
    pair "$2" "await_tcp $1; $3"
}

# cm_pair SERVER CLIENT
cm_pair() {
    pair "$1" "cm_client '$2'"
}
