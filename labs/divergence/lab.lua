local STEPS = 128
local KINDS = 1000 -- of starting level, so that millions of tanks need few reference runs

local function after_all_steps(levels)
    local filling, draining = levels:to("f64"), levels:to("f64")
    for _ = 1, STEPS do
        filling = filling + (1 - filling * filling) * 0.01
        draining = draining - draining * draining * 0.01
    end
    return filling, draining
end

return lab {
    kernel = "evolve(const float *in, float *out, int n)",
    points = 10,
    cases = { { n = 1 }, { n = 2 }, { n = 77 }, { n = 1001 }, { n = 4096 } },

    run = function(case)
        local n = case.n
        local starts, choice = random("f32", KINDS, 0.1, 0.9), random("i32", n, 0, KINDS - 1)
        local filled_up, drained = after_all_steps(starts)
        local out, odd = output("f32", n), range("i32", n) % 2
        launch { grid = ceil_div(n, 256), block = 256, args = { starts:take(choice), out, n } }
        expect(out, odd:where(drained:take(choice), filled_up:take(choice)), { terms = STEPS })
    end,

    budgets = {
        { name = "The lanes of a warp agree", points = 14, measure = "lane_efficiency", at_least = 0.9 },
        {
            name = "No element takes both paths",
            id = "both-paths",
            measure = function(run, case) return run.fp32_flops / case.n end,
            unit = "FLOPs an element",
            blame = "fp32_flops",
            at_most = 4 * STEPS,
        },
        {
            name = "The blocks share the work",
            id = "one-block", pictures = {},
            measure = function(run, case)
                return run.longest_block * ceil_div(case.n, 256) / run.warp_instructions
            end,
            unit = "times its share for the busiest block",
            at_most = 2,
        },
    },

    speed = {
        {
            name = "Beats the starter",
            points = 3,
            case = { n = 1 << 22 },
            baseline = "starter.cu",
            baseline_name = "the starter",
            at_least = 1.4,
            modelled = true,
        },
    },

    pictures = { "lanes", "source" },
    hints = {
        "Leave the two functions alone. Change which element each thread takes.",
        "A block has 256 elements: 128 even and 128 odd. Give the even ones to its first four "
            .. "warps, and the odd ones to the other four.",
        "With `t = threadIdx.x`, the element's parity is `t / 128`, and its place in the block "
            .. "is `2 * (t % 128) + t / 128`.",
        {
            when = { "lane_efficiency", "slow" },
            "Write down the elements that threads 0 to 31 take. Are they all even, or all odd?",
        },
        {
            when = "both-paths",
            "Computing both results and choosing one keeps every lane active, but half of the "
                .. "work is still thrown away.",
        },
        { when = "wrong-output", "It is the index of the *element* that decides, not that of the thread." },
        { when = { "race", "unwritten" }, "Every element of the block still needs exactly one thread." },
        { when = "one-block", "A block stays on one SM. Let `blockIdx.x` decide which elements it takes." },
        { when = "out-of-bounds", "Guard the element that the thread takes, not the thread's own number." },
    },
}
