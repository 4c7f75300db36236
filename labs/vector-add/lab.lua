return lab {
    kernel = "vector_add(const float *a, const float *b, float *c, int n)",
    points = 10,
    cases = { { n = 1 }, { n = 31 }, { n = 256 }, { n = 1000 }, { n = 3001 } },

    run = function(case)
        local a, b = random("f32", case.n), random("f32", case.n)
        local c = output("f32", case.n)
        launch { grid = ceil_div(case.n, 256), block = 256, args = { a, b, c, case.n } }
        expect(c, a + b)
    end,

    budgets = {
        { name = "The threads share the work", id = "loop", points = 4, at_most = 2,
          measure = function(run, case) return run.global_store_requests / ceil_div(case.n, 32) end,
          unit = "times the fewest store instructions", blame = "global_store_requests" },
    },
    speed = {
        { name = "Keeps up with a copy", case = { n = 1 << 24 }, baseline = "copy",
          at_least = 0.6, modelled = true },
    },

    pictures = { "source" },
    hints = {
        "There is no loop to write. Each thread works out which element is its own, and adds it.",
        "`blockIdx.x` blocks of `blockDim.x` threads come before this block. Add `threadIdx.x`.",
        "With `int i = blockIdx.x * blockDim.x + threadIdx.x`, store `c[i]` only if `i < n`.",
        { when = "out-of-bounds", "Threads come in blocks of 256, so some have no element. Which?" },
        { when = "race", "Two threads chose one element. `threadIdx.x` restarts in each block." },
        { when = "loop", "Every thread runs all of your code, loop and all. Give each just one `i`." },
        { when = "slow", "A block runs on one SM. Give every block its own 256 elements." },
        { when = "input-changed", "`a` and `b` are the caller's. Write only to `c`." },
    },
}
