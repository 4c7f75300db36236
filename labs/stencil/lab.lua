local RADIUS = 8

return lab {
    kernel = "filter(const float *in, float *out, int n)",
    points = 10,
    cases = { { n = 1 }, { n = 13 }, { n = 256 }, { n = 259 }, { n = 5003 } },

    run = function(case)
        local signal, weights = random("f32", case.n), random("f32", 2 * RADIUS + 1, 0.1, 1)
        local out = output("f32", case.n)
        set_symbol("weights", weights)
        launch { grid = ceil_div(case.n, 256), block = 256, args = { signal, out, case.n } }
        expect(out, signal:stencil(weights), { terms = 2 * RADIUS + 1, scale = 2 })
    end,

    budgets = {
        {
            name = "Each input is loaded about once",
            id = "reloads",
            points = 9,
            measure = function(run, case) return 8 * run.global_load_sectors / case.n end,
            unit = "floats loaded for each output",
            blame = "global_load_sectors",
            at_most = 1.5,
        },
        {
            name = "The weights come from constant memory",
            id = "weights",
            points = 3,
            check = function(run)
                if run.constant_requests == 0 then
                    return false, "The kernel never reads constant memory."
                end
                return true
            end,
        },
    },

    speed = {
        {
            name = "Keeps up with the starter",
            case = { n = 1 << 24 },
            baseline = "starter.cu",
            baseline_name = "the starter",
            at_least = 0.8,
            modelled = true,
        },
    },

    pictures = { "source" },
    hints = {
        "A block's 256 outputs need `256 + 2 * RADIUS` inputs. Load those into a shared tile.",
        "`tile[j]` is `in[first + j - RADIUS]`, or zero if that is outside the array. There are more "
            .. "elements than threads, so loop with `j = t`, `t + BLOCK`, and so on.",
        "After a barrier, output `first + t` is the sum of `weights[k] * tile[t + k]`.",
        { when = "weights", "Every lane reads the same weight at the same time. One word changes where it lives." },
        {
            when = { "reloads", "slow" },
            "Inside the loop over `k`, read nothing from global memory: neither inputs nor weights.",
        },
        {
            when = "uninitialized",
            "Part of the tile was never filled. Look at its two ends, and at the last block, "
                .. "where threads with no output must still load.",
        },
        { when = "out-of-bounds", "The first block's halo starts before the array, and the last one's ends after it." },
        { when = "race", "A thread reads 16 elements that other threads loaded." },
        {
            when = "wrong-output",
            "Are the wrong outputs near multiples of 256? The halo must hold the neighbouring "
                .. "block's inputs, and zeros only beyond the ends of the whole array.",
        },
    },
}
