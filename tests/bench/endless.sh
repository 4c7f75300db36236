#!/bin/bash
# How long an endless loop takes to get its verdict: endless.sh WARPBOOK [LAB...].
# Each lab's solution is spoilt in several ways: all its kernels repeat their bodies for ever, or one
# `for` loses its step. A row has the seconds of processor time, compiling included, and the diagnoses.
set -euo pipefail

warpbook=$(realpath "$1")
shift
cd "$(dirname "$(realpath "$0")")/../../labs"
(($#)) || set -- */
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%U %S'

try() {
    local lab=$1 variant=$2 file=$work/$1.cu
    cmp -s "$file" "$lab/solution.cu" && return
    { time timeout 20 "$warpbook" check "$lab" "$file" --device sim --seed 1 --format json \
        >"$work/report.json" 2>/dev/null || true; } 2>"$work/time"
    printf '%5.1f %s %s %s\n' "$(awk '{ print $1 + $2 }' "$work/time")" "$lab" "$variant" \
        "$(jq -r '.diagnoses | join(",")' "$work/report.json" | grep '' || echo NO-VERDICT)"
}

for lab in "${@%/}"; do
    perl -0pe 's/(__global__.*?\n\{\n)(.*?\n)\}\n/$1for (;;) { asm volatile("" ::: "memory"); [&] {\n$2}(); }\n}\n/gs' \
        "$lab/solution.cu" >"$work/$lab.cu"
    try "$lab" repeats
    while read -r line; do
        sed -E "${line}s/(for \([^;]*;[^;]*;).*\)/\1)/" "$lab/solution.cu" >"$work/$lab.cu"
        try "$lab" "line-$line"
    done < <(grep -n '^ *for (.*;.*;.*)' "$lab/solution.cu" | cut -d: -f1)
done
