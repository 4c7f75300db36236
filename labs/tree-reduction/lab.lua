local modelled = require("modelled")
local sums = require("sums")

return lab {
    kernel = sums.kernel,
    points = 10,
    cases = sums.cases,
    run = sums.run(1024, 1024, 0.25),

    budgets = {
        sums.one_atomic(12),
        sums.in_parallel,
        sums.per_block("No queue in shared memory", "shared_atomics", "shared atomics", 32),
        sums.per_block("Whole warps drop out", "shared_wavefronts", "wavefronts", 200),
        { name = "No bank conflicts", measure = "bank_conflict_ratio", at_most = 1.1 },
    },
    speed = { modelled(sums.faster_than_starter(20), 4) },

    pictures = { "lanes", "banks", "source" },
    hints = {
        "Give each thread one element of a `__shared__ float partial[THREADS]`.",
        "In each round, the lower half of the remaining threads adds in the upper half's values.",
        "Loop with `half` = 512, 256, ... 1. After a barrier, if `t < half`, add "
            .. "`partial[t + half]` to `partial[t]`. Thread 0 ends with the block's sum.",
        sums.in_parallel_hint,
        { when = "global_atomics",
          "Combine the block's values first. Only one thread needs `total`." },
        { when = "shared_atomics",
          "Atomics on one address take turns in shared memory too. A tree needs none." },
        { when = "shared_wavefronts",
          "A warp costs the same whether one of its lanes works or all 32. Which threads are "
              .. "still at work in your third round?",
          "Keep threads 0 to `half - 1` at work, on elements `half` apart." },
        { when = "bank_conflict_ratio",
          "Neighbouring threads should use neighbouring elements. Fold the upper half onto the "
              .. "lower, instead of adding adjacent pairs." },
        { when = "race",
          "Every round reads what the last one wrote, so every round needs a barrier.",
          "All blocks add to the same `total`, so that last addition must be atomic." },
        { when = "barrier-divergence",
          "Idle threads must reach the barrier too: keep it out of the `if`." },
    },
}
