return lab {
    kernel = "saxpy(float a, const float *x, float *y, int n)",
    points = 10,
    cases = {
        { n = 1, blocks = 2, threads = 64 },
        { n = 50, blocks = 1, threads = 1 },
        { n = 384, blocks = 3, threads = 128 },
        { n = 1000, blocks = 5, threads = 32 },
        { n = 20011, blocks = 4, threads = 256 },
    },

    run = function(case)
        local x, old_y = random("f32", case.n), random("f32", case.n)
        local y = inout(old_y)
        launch { grid = case.blocks, block = case.threads, args = { 2.5, x, y, case.n } }
        expect(y, x * 2.5 + old_y)
    end,

    budgets = {
        {
            name = "Neighbouring threads take neighbouring elements",
            id = "scattered",
            measure = function(run, case) return run.global_bytes / case.n end,
            unit = "bytes moved for each element",
            blame = "global_load_sectors",
            at_most = 15,
            advice = "Each element needs 12 bytes. Memory moves in pieces of 32, and most of a "
                .. "piece is wasted unless neighbouring threads use it at the same moment.",
        },
        {
            name = "The blocks share the work",
            id = "one-block", pictures = {},
            measure = function(run, case)
                return run.longest_block * case.blocks / run.warp_instructions
            end,
            unit = "times its share for the busiest block",
            at_most = 2,
        },
    },

    speed = {
        {
            name = "Keeps up with a copy",
            case = { n = 1 << 25, blocks = 1024, threads = 256 },
            baseline = "copy",
            bytes = function(case) return 12 * case.n end,
            at_least = 0.6,
            modelled = true,
        },
    },

    pictures = { "sectors", "source" },
    hints = {
        "The starter stops after one element. Turn its `if` into a loop.",
        "After one pass, the grid has done as many elements as it has threads. How many is that?",
        "Start at the usual `i`, go on while `i < n`, and add `gridDim.x * blockDim.x` each time.",
        {
            when = "race",
            "Two threads update the same element. A step must jump over the threads of *every* "
                .. "block, not only this one.",
            "A block has `blockDim.x` threads, and the grid has `gridDim.x` blocks.",
        },
        {
            when = "wrong-output",
            "Compare the first wrong index with the number of threads in the grid. "
                .. "Is every element visited, and only once?",
        },
        { when = "one-block", "A block stays on one SM. Let `blockIdx.x` decide which elements it takes." },
        { when = "out-of-bounds", "Test `i < n` before every element, the first one included." },
        {
            when = { "scattered", "slow" },
            "The answer is right, but in each pass the threads should work side by side: "
                .. "thread 0 on one element, thread 1 on the very next, and so on across the grid.",
        },
    },
}
