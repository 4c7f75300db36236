local RING = 256

local function smoothed(rings, rounds)
    local weights = array("f32", { { 0.25, 0.5, 0.25 } })
    for _ = 1, rounds do
        rings = rings:stencil(weights, "wrap")
    end
    return rings
end

return lab {
    kernel = "smooth(const float *in, float *out, int rounds)",
    points = 10,
    cases = {
        { rings = 1, rounds = 0 },
        { rings = 1, rounds = 1 },
        { rings = 3, rounds = 2 },
        { rings = 5, rounds = 9, points = 3 },
    },

    run = function(case)
        local rings = random("f32", { case.rings, RING })
        local out = output("f32", { case.rings, RING })
        launch { grid = case.rings, block = RING, args = { rings, out, case.rounds } }
        expect(out, smoothed(rings, case.rounds), { terms = 3 * case.rounds + 1, scale = 1 })
    end,

    budgets = {
        {
            name = "The rounds stay in shared memory",
            id = "global-traffic",
            measure = function(run, case) return run.global_bytes / (case.rings * RING) end,
            unit = "bytes of global memory for each point",
            blame = "global_load_sectors",
            at_most = 16,
            advice = "Load each ring once and store it once.",
        },
        { name = "The lanes share the work", measure = "lane_efficiency", at_least = 0.5 },
    },

    pictures = { "source", "lanes" },
    hints = {
        "Mark each line that writes `ring`, and each that reads another thread's element. "
            .. "Follow the loop round twice. Is there a barrier between every such pair?",
        "One line both reads the neighbours' old values and overwrites this thread's. "
            .. "No barrier can go in the middle of a line, so split it, with a local variable.",
        "In each round: compute the new value into a variable, `__syncthreads()`, store it in "
            .. "`ring[t]`, and `__syncthreads()` again.",
        {
            when = "race",
            "The finding names two threads and what each did. What stops one of those threads from "
                .. "getting far ahead of the other?",
            "Each round has two hazards: reading a neighbour's value before it is written, and "
                .. "overwriting your own before both neighbours have read it.",
            "`__syncwarp()` is not enough here: some neighbours are in different warps.",
        },
        {
            when = { "barrier-divergence", "deadlock" },
            "Every thread of the block must reach the same `__syncthreads()`. "
                .. "Move it out of the `if`.",
        },
        { when = "uninitialized", "A thread read an element of `ring` before its owner filled it." },
        { when = "wrong-output", "Each new value must come from three values of the *previous* round." },
        { when = "lane_efficiency", "One thread cannot race, but it is slow. Keep a thread for each point." },
        { when = "global-traffic", "Keep the values in `ring` between rounds." },
    },
}
