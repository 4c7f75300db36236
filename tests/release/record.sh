#!/bin/bash
# Records what a release stores and reports, in a folder named after it: record.sh ITS_CHECKOUT.
# The checkout must have been built. It needs jq and tmux. A recording is never changed afterwards.
set -euo pipefail

release=$(realpath "$1")
out=$(dirname "$(realpath "$0")")/$(git -C "$release" rev-parse --short=7 HEAD)
labs=(vector-add occupancy stencil tma-tile int8-matmul first-host-program peer-copy)
PATH=$release/build:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$out"
cd "$work"

# The labs require the helpers of whichever Warpbook runs them, so those are not copied.
mkdir -p course/labs course/content
for lab in "${labs[@]}"; do
    mkdir "course/labs/$lab"
    cp -r "$release/labs/$lab"/{lab.lua,README.md,starter.cu,solution.cu,wrong} "course/labs/$lab"
    find "course/labs/$lab/wrong" -name '*.cu' | sort | tail -n +3 | xargs -r rm
done
echo 'return { { n = 777, points = 2 } }' >course/labs/vector-add/hidden.lua
cat >course/content/course.lua <<END
return { title = "Released labs", parts = { { title = "All", chapters = { { id = "cpu-vs-gpu", labs = {
$(printf '    "%s",\n' "${labs[@]}")
} } } } } }
END

# One of each launch, line and activity shows their fields.
for answer in course/labs/*/{solution.cu,wrong/*.cu}; do
    lab=$(cut -d/ -f3 <<<"$answer")
    { warpbook check "$lab" "$answer" --course course --device sim --seed 7 --format json || true; } |
        jq -c --arg answer "$answer" '{answer: $answer, report: (
            .launches |= (if $answer | test("vector-add/solution") then .[:1] | map(.lines |= .[:1]) else [] end) |
            if .timeline then .timeline |= map_values(if type == "array" then .[:1] else . end) else . end)}'
done >reports.jsonl

learner() {
    warpbook "$@" --course course --workspace workspace >/dev/null || [ $? = 1 ]
}
attempt() {
    cp "course/labs/$1/$2.cu" "workspace/$1.cu"
    learner check "$1" --device sim --seed 7
}
learner edit vector-add --path
attempt vector-add wrong/changes-input
learner hint vector-add
learner reset vector-add
attempt vector-add solution
attempt stencil wrong/leaves-early
learner hint stencil
learner hint stencil
learner solution stencil
printf '// 还没写完\r\n' >>workspace/stencil.cu
learner edit peer-copy --path

# Only the workbook records a reading position, an answer and a chapter that has been read.
workbook() {
    tmux -S tmux.socket "$@"
}
workbook new-session -d -x 100 -y 40 'warpbook --course course --workspace workspace'
for key in Space b Space b Space b G q; do
    sleep 0.5
    workbook send-keys "$key"
done
sleep 0.5
workbook kill-server 2>/dev/null || true
warpbook list --course course --workspace workspace --format json |
    jq 'del(.workspace, .labs[].file)' >list.json

mkdir -p class/{ada,李雷}
cp course/labs/vector-add/solution.cu class/ada/vector-add.cu
cp course/labs/stencil/wrong/global-weights.cu class/ada/stencil.cu
cp course/labs/vector-add/wrong/changes-input.cu class/李雷/vector-add.cu
warpbook grade class --out graded --lab vector-add,stencil --course course --device sim >/dev/null

cp -r course reports.jsonl workspace list.json class graded "$out"
