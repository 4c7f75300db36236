return lab {
    kernel = "add_bias(const float *in, const float *bias, float *out, int rows, int cols)",
    points = 10,
    cases = {
        { rows = 1, cols = 1 },
        { rows = 70, cols = 3 },
        { rows = 37, cols = 101 },
        { rows = 96, cols = 160 },
    },

    run = function(case)
        local rows, cols = case.rows, case.cols
        local matrix, bias = random("f32", { rows, cols }), random("f32", cols)
        local out = output("f32", { rows, cols })
        launch { grid = ceil_div(rows * cols, 256), block = 256, args = { matrix, bias, out, rows, cols } }
        expect(out, matrix + bias)
    end,

    budgets = {
        {
            name = "Loads are coalesced",
            id = "scattered",
            points = 6,
            measure = function(run, case) return run.global_load_sectors * 32 / (case.rows * case.cols) end,
            unit = "sectors loaded for every 32 elements",
            blame = "global_load_sectors",
            at_most = 10,
            advice = "32 consecutive floats take 4 sectors of in, and their biases 4 more.",
        },
        {
            name = "Stores are coalesced",
            id = "scattered",
            points = 6,
            measure = function(run, case) return run.global_store_sectors * 32 / (case.rows * case.cols) end,
            unit = "sectors stored for every 32 elements",
            blame = "global_store_sectors",
            at_most = 5,
            advice = "32 consecutive floats take 4 sectors.",
        },
    },

    speed = {
        {
            name = "Keeps up with a copy",
            points = 3,
            case = { rows = 4096, cols = 8192 },
            baseline = "copy",
            at_least = 0.5,
            modelled = true,
        },
    },

    pictures = { "sectors" },
    hints = {
        "Write down the row, the column and the index for threads 0, 1 and 2. "
            .. "How far apart are the indices?",
        "In a row-major matrix, neighbours in memory are in the same row. So from one thread to "
            .. "the next, it is the column that should change.",
        "`i % something` changes with every thread, and `i / something` only rarely. "
            .. "Use `col = i % cols` and `row = i / cols`.",
        {
            when = { "out-of-bounds", "race", "unwritten" },
            "Every element still needs exactly one thread. Try your `row` and `col` on paper for "
                .. "2 rows and 3 columns: do you get each pair once?",
            "The number to divide by is the length of a row.",
        },
        {
            when = "wrong-output",
            "The matrix is still row-major, and the bias still belongs to the column. "
                .. "Change only which element a thread takes.",
        },
    },
}
