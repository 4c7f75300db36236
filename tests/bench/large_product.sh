#!/bin/bash
# The time and memory that `check` takes to model a 4096³ product, FP32 and wgmma, inputs included.
# "First" has an empty cache, so it also models the baseline and the solution. "Edited" is a
# learner's later check: the file is new, and only the lab's own times are in the cache.
# Usage: tests/bench/large_product.sh [WARPBOOK]
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
warpbook=${1:-$root/build/warpbook}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export WARPBOOK_CACHE=$work/cache

cp -r "$root/labs" "$root/content" "$work"
sed -i 's/2048/4096/g' "$work/labs/products.lua" "$work/labs/tma-wgmma/lab.lua"

for lab in register-tiling tma-wgmma; do
    for round in first edited; do
        { cat "$root/labs/$lab/solution.cu" && echo "__device__ int $round;"; } >"$work/answer.cu"
        /usr/bin/time -o "$work/cost" -f '%e s, %M KB' "$warpbook" check "$lab" "$work/answer.cu" \
            --course "$work" --workspace "$work/workspace" --device sim >"$work/report"
        echo "$lab, $round: $(cat "$work/cost") (measured);$(grep -m1 ' yours ' "$work/report")"
    done
done
