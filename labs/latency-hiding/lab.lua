return lab {
    kernel = "square(const float *in, float *out, int n)",
    points = 10,
    cases = {
        { n = 1, blocks = 1 },
        { n = 515, blocks = 1 },
        { n = 2999, blocks = 3 },
        { n = 65536, blocks = 2 },
    },

    run = function(case)
        local values, out = random("f32", case.n), output("f32", case.n)
        launch { grid = case.blocks or gpu().sms, block = 128, args = { values, out, case.n } }
        expect(out, values * values)
    end,

    budgets = {
        {
            name = "Several loads are in flight at once",
            id = "waits",
            points = 12,
            measure = function(run, case) return 4 * case.n / math.max(run.memory_stalls, 1) end,
            unit = "bytes loaded each time a warp waits",
            blame = "memory_stalls",
            at_least = 450,
        },
    },

    speed = {
        {
            name = "Beats the starter",
            points = 3,
            case = { n = 1 << 24 },
            baseline = "starter.cu",
            baseline_name = "the starter",
            at_least = 1.5,
            modelled = true,
        },
    },

    pictures = { "source", "sectors" },
    hints = {
        "A warp stalls when it first *uses* a loaded value. Let it issue more loads before that.",
        "Take several elements in each trip: load them all into a small array, and only then "
            .. "square and store them.",
        "With `threads` in the grid, load `in[i + k * threads]` for `k` from 0 to 7, each with a "
            .. "guard, and step `i` by `8 * threads`.",
        {
            when = { "waits", "slow" },
            "If a store stands between two loads, the compiler must keep that order: for all it "
                .. "knows, `out` overlaps `in`. Write all the loads first.",
        },
        {
            when = "slow",
            "A load is cheapest when neighbouring lanes take neighbouring elements. "
                .. "Put a thread's own elements far apart, or use one `float4`.",
        },
        { when = "out-of-bounds", "The last trip may be incomplete. Every element needs its own guard." },
        { when = "unwritten", "`n` need not be a multiple of anything. Who takes the last few elements?" },
        { when = "race", "A trip now covers several grids' worth of elements. Does your step?" },
    },
}
