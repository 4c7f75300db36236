#!/bin/bash
# The time that `run` takes on a few programs, over that of another build, such as a release.
# The builds take turns. "Edited" is a first run of a file; "again" finds it in the compile cache.
# Usage: tests/bench/run_overhead.sh OTHER_WARPBOOK [WARPBOOK]
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
builds=("$1" "${2:-$root/build/warpbook}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# milliseconds BUILD_NUMBER FILE
milliseconds() {
    local start=${EPOCHREALTIME/./}
    WARPBOOK_CACHE=$work/cache$1 "${builds[$1]}" run "$root/tests/calibration/$2" --device sim &>/dev/null
    echo $(((${EPOCHREALTIME/./} - start) / 1000))
}

median() {
    sort -n "$1" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

for file in speed.cu timing/given/rows.cu timing/given/convolution.cu; do
    rm -f "$work"/*.ms
    for _ in 1 2 3; do
        for build in 0 1; do
            rm -rf "$work/cache$build"
            for round in edited again; do
                milliseconds $build $file >>"$work/$round$build.ms"
            done
        done
    done
    for round in edited again; do
        awk -v other="$(median "$work/${round}0.ms")" -v own="$(median "$work/${round}1.ms")" \
            -v name="$file, $round" \
            'BEGIN { printf "%s: %d ms against %d, %.2f times (measured)\n", name, own, other, own / other }'
    done
done
