local function trips(name, id, counter)
    return {
        name = name,
        id = id,
        points = 7,
        measure = function(run, case) return 8 * run[counter] / (case.rows * case.cols) end,
        unit = "times the matrix",
        blame = counter,
        at_most = 1.3,
    }
end

return lab {
    kernel = "softmax(const float *x, float *y, int rows, int cols)",
    points = 10,
    cases = {
        { name = "one score", rows = 1, cols = 1, around = 0 },
        { name = "ragged: 7 x 45", rows = 7, cols = 45, around = 0 },
        { name = "scores near 500", rows = 5, cols = 100, around = 500 },
        { name = "scores near -500", rows = 5, cols = 100, around = -500 },
        { name = "one score far above the rest", rows = 5, cols = 100, around = 0, spike = 200 },
        { name = "long rows: 18 x 1024", rows = 18, cols = 1024, around = 0 },
    },

    run = function(case)
        local shape = { case.rows, case.cols }
        local x, y = random("f32", shape, case.around - 4, case.around + 4), output("f32", shape)
        if case.spike then
            x:set(2, case.cols - 1, case.spike)
        end
        launch { grid = ceil_div(case.rows, 4), block = 128, args = { x, y, case.rows, case.cols } }
        expect(y, x:softmax(), { rel = 1e-4, abs = 1e-30 })
    end,

    budgets = {
        trips("Reads the matrix once", "rereads", "global_load_sectors"),
        trips("Writes the matrix once", "rewrites", "global_store_sectors"),
        { name = "The row stays on the chip", measure = "local_bytes", at_most = 0 },
    },

    speed = {
        {
            name = "Keeps up with a copy",
            points = 3,
            case = { rows = 16384, cols = 1024, around = 0 },
            baseline = "copy",
            at_least = 0.75,
            modelled = true,
        },
    },

    pictures = { "source" },
    hints = {
        "A lane handles at most `MAX_COLS / 32` elements of its row. They fit in a local array.",
        "Load `v[k]` from column `lane + 32 * k`, in a loop with a constant number of trips. For "
            .. "columns past the end, use a value that changes neither the maximum nor the sum.",
        "Pad with `-INFINITY`, whose exponential is 0. Then every later pass works on `v`, and only "
            .. "the last one stores.",
        { when = { "rereads", "slow" }, "Keep the row in registers from the first pass to the last." },
        { when = "slow", "Let each lane take every 32nd column, and combine the lanes' results with shuffles." },
        { when = "rewrites", "The exponentials are only needed again by the same lane. They need not go to `y`." },
        {
            when = "local_bytes",
            "An array stays in registers only if its indices are constants. Loop up to "
                .. "`MAX_COLS / 32`, not up to `cols`, and guard inside the loop.",
        },
        {
            when = "wrong-output",
            "If you get NaN: is the *row's* maximum subtracted? Could your padding, or the value that "
                .. "you start from, be larger than every score?",
            "Every lane needs the maximum and the sum of the whole row, and padding must add nothing.",
        },
        { when = "bad-mask", "All 32 lanes must call the reductions, even those with no element." },
        { when = "out-of-bounds", "A row may be shorter than `MAX_COLS`. Guard both the loads and the stores." },
    },
}
