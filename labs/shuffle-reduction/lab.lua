local modelled = require("modelled")
local sums = require("sums")

return lab {
    kernel = sums.kernel,
    points = 10,
    cases = sums.cases,
    run = sums.run(1024, 1024, 0.25),

    budgets = {
        sums.one_atomic(1),
        sums.in_parallel,
        sums.per_block("Two barriers at most", "barriers", "warp arrivals", 64, 8),
        sums.per_block("Little use of shared memory", "shared_wavefronts", "wavefronts", 70, 8),
    },
    speed = { modelled(sums.faster_than_starter(1.1), 4) },

    pictures = { "source", "lanes" },
    hints = {
        "Write a `warp_sum(value)`: the same tree, with `__shfl_down_sync` in place of the array.",
        "Lane 0 of each warp stores its warp's sum. After one barrier, a single warp has a lane "
            .. "for each of those 32 sums.",
        "For `distance` = 16, 8, 4, 2, 1: "
            .. "`value += __shfl_down_sync(0xffffffff, value, distance)`.",
        { when = { "barriers", "shared_wavefronts" },
          "Lanes of one warp can exchange values with no barrier and no memory. Only the 32 "
              .. "warps' sums need to go through shared memory." },
        sums.in_parallel_hint,
        { when = "global_atomics",
          "An atomic for each warp is 32 for each block. Gather the warps' sums first." },
        { when = { "bad-mask", "deadlock" },
          "Every lane in the mask must make the call. Lanes with no element take part, with "
              .. "zero." },
        { when = "race",
          "Only lane 0 holds the warp's sum, so only it may store. Is there a barrier before "
              .. "warp 0 reads?" },
        { when = "wrong-output",
          "Covering 32 lanes takes five rounds. Which distance comes first?" },
    },
}
