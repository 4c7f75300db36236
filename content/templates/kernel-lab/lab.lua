-- Every field is explained in Warpbook's docs/lua-reference.md.
return lab {
    kernel = "saxpy(float a, const float *x, const float *y, float *out, int n)",
    points = 10,
    -- Include a tiny size and a ragged one.
    cases = { { n = 1 }, { n = 300 }, { n = 4099 } },

    run = function(case)
        local x, y = random("f32", case.n, 1, 2), random("f32", case.n, 1, 2)
        local out = output("f32", case.n)
        launch { grid = ceil_div(case.n, 256), block = 256, args = { 3, x, y, out, case.n } }
        expect(out, 3 * x + y)
    end,

    -- Counted on the simulator, so they need no GPU.
    budgets = {
        { name = "Accesses are coalesced", measure = "sector_ratio", at_most = 1.1 },
    },
    -- Measured, and only where there is a GPU.
    speed = {
        { name = "Keeps up with a copy", case = { n = 1 << 24 }, baseline = "copy", at_least = 0.6 },
    },

    -- What to draw when a budget or a speed check fails.
    pictures = { "sectors" },
    hints = {
        "Each thread computes one element.",
        "Its index is `blockIdx.x * blockDim.x + threadIdx.x`.",
        { when = "out-of-bounds", "The last block has spare threads." },
        { when = "sector_ratio", "Neighbouring threads should touch neighbouring elements." },
    },
}
