local BINS = 256

return lab {
    kernel = "histogram(const unsigned char *pixels, int *bins, int n)",
    points = 10,
    cases = {
        { name = "one pixel", n = 1, blocks = 1, darkest = 255, brightest = 255 },
        { name = "more threads than pixels", n = 300, blocks = 3, darkest = 0, brightest = 255 },
        { name = "all black", n = 5000, blocks = 2, darkest = 0, brightest = 0 },
        { name = "every shade", n = 30011, blocks = 4, darkest = 0, brightest = 255 },
    },

    run = function(case)
        local pixels = random("u8", case.n, case.darkest, case.brightest)
        local bins = inout(zeros("i32", BINS))
        launch { grid = case.blocks, block = BINS, args = { pixels, bins, case.n } }
        expect(bins, pixels:histogram(BINS))
    end,

    budgets = {
        {
            name = "One global atomic for each bin and block",
            points = 12,
            measure = "global_atomics",
            at_most = function(case) return BINS * case.blocks end,
        },
        {
            name = "Reads each pixel once",
            id = "rereads",
            measure = function(run, case) return 32 * run.global_load_sectors / case.n end,
            unit = "bytes loaded for each pixel",
            blame = "global_load_sectors",
            at_most = 1.5,
        },
    },

    speed = {
        {
            name = "Beats the starter on a dark image",
            points = 3,
            case = { n = 1 << 25, blocks = 512, darkest = 0, brightest = 15 },
            baseline = "starter.cu",
            baseline_name = "the starter",
            at_least = 10,
            modelled = true,
        },
    },

    pictures = { "source" },
    hints = {
        "Give the block a `__shared__ int counts[BINS]`, and count into that.",
        "There are three phases: clear, count and merge. In the first and the last, thread `t` "
            .. "looks after bin `t`. What must stand between the phases?",
        "Clear `counts[t]`; barrier; `atomicAdd(&counts[pixels[i]], 1)` in the loop; barrier; "
            .. "`atomicAdd(&bins[t], counts[t])`.",
        { when = "uninitialized", "Shared memory does not start at zero." },
        {
            when = "race",
            "Which array does the finding name? The threads of a block compete for the private "
                .. "bins, and the blocks compete for the global ones. Both need atomics.",
            "Nobody may count before all the bins are clear, or merge before everyone has counted.",
        },
        { when = "wrong-output", "Each block must add each of its private bins to `bins` exactly once." },
        { when = { "global_atomics", "slow" }, "Touch `bins` only after the loop over the pixels has ended." },
        { when = "rereads", "Keep the starter's loop: neighbouring threads read neighbouring pixels." },
        { when = "barrier-divergence", "Some threads leave the loop sooner. Keep barriers out of it." },
    },
}
