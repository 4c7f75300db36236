local THREADS = 1024
local per_block = require("sums").per_block

return lab {
    kernel = "prefix_sum(const int *x, int *sums, int n)",
    points = 10,
    cases = { { n = 1 }, { n = 33 }, { n = 1024 }, { n = 2500 }, { n = 4096 } },

    run = function(case)
        local blocks = ceil_div(case.n, THREADS)
        local x, sums = random("i32", case.n, 1, 99), output("i32", case.n)
        launch { grid = blocks, block = THREADS, args = { x, sums, case.n } }
        -- With a row for each block, padded with zeros, the answer is the rows' running sums.
        local rows = zeros("i32", blocks * THREADS):paste(x, 0):reshape { blocks, THREADS }
        expect(sums, rows:cumsum():slice(0, case.n))
        return { blocks = blocks }
    end,

    budgets = {
        per_block("Reads x once", "global_load_sectors", "sectors", 160, 12),
        per_block("Scans in registers", "shared_wavefronts", "wavefronts", 200, 3),
        per_block("Doubles the distance", "shuffles", "shuffles", 400),
    },
    speed = {
        { name = "Outruns the starter", case = { n = 1 << 23 }, points = 4,
          baseline = "starter.cu", baseline_name = "the starter", at_least = 4, modelled = true },
    },

    pictures = { "source", "lanes" },
    hints = {
        "Start with one warp. With `__shfl_up_sync`, each lane adds the value from 1 lane below, "
            .. "then from 2, 4, 8 and 16.",
        "Lane 31 now holds its warp's total. Put the 32 totals in shared memory, and scan those "
            .. "with the same function.",
        "Each thread finally adds the scanned total of the warp *before* its own.",
        { when = "global_load_sectors", "Each thread needs to read one element only: its own." },
        { when = "shared_wavefronts",
          "Only the warps' totals need shared memory. Within a warp, use shuffles." },
        { when = "shuffles",
          "After a step, a lane's value covers twice as many elements. Reach twice as far next." },
        { when = "wrong-output",
          "Look at the first wrong element. If it is `sums[0]`: what does `__shfl_up_sync` give a "
              .. "lane that has nobody that far below it?",
          "If the first 32 are right, the fault is in joining the warps. Which totals come before "
              .. "warp 1?" },
        { when = "race",
          "The totals are written, scanned and then read. Each hand-over needs a barrier." },
        { when = { "uninitialized", "bad-mask", "barrier-divergence" },
          "Threads past the end must not return: let them scan a zero, and guard the store." },
    },
}
