# Sourced by the launchers, which set $root and $jar.

# Whether the jar is missing, was left half-written, or is older than one of these paths.
is_stale() {
    [ ! -f "$jar" ] || [ -e "$jar.unfinished" ] || [ -n "$(cd "$root" && find $1 -newer "$jar")" ]
}

# build_jar 'SOURCES' MAVEN_ARGUMENTS...: builds the jar if it is stale. Launchers that start together take turns, and
# Maven inherits the lock, in case it outlives its launcher. A build that succeeds writes only to a terminal, since
# programs read the standard error of `serve --qtest`.
build_jar() {
    is_stale "$1" || return 0
    (
        ! command -v flock >/dev/null || flock 9
        is_stale "$1" || exit 0
        shift
        [ ! -t 2 ] || echo "hcaemu: building $jar" >&2
        command -v mvn >/dev/null || {
            echo "hcaemu: found no mvn; the build needs Maven" >&2
            exit 2
        }
        cd "$root"
        mkdir -p "${jar%/*}"
        : >"$jar.unfinished"
        log=$(mvn -B -q -Dquick -Dmaven.test.skip "$@" -am package </dev/null 2>&1) || {
            printf '%s\nhcaemu: could not build %s\n' "$log" "$jar" >&2
            exit 2
        }
        touch "$jar"
        rm -f "$jar.unfinished"
    ) 9<"$root/pom.xml"
}
