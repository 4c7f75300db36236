return lab {
    kernel = "crop(const float *image, float *out, int pitch, int left, int top, int width, int height)",
    points = 10,
    cases = {
        { name = "one pixel", pitch = 5, left = 3, top = 2, width = 1, height = 1 },
        { name = "exactly one block", pitch = 40, left = 0, top = 0, width = 32, height = 8 },
        { name = "tall: 7 x 45", pitch = 19, left = 12, top = 1, width = 7, height = 45 },
        { name = "wide: 100 x 30", pitch = 131, left = 9, top = 14, width = 100, height = 30 },
    },

    run = function(case)
        local pitch, left, top = case.pitch, case.left, case.top
        local width, height = case.width, case.height
        local image = random("f32", { top + height + 3, pitch })
        local out = output("f32", { height, width })
        launch {
            grid = { ceil_div(width, 32), ceil_div(height, 8) },
            block = { 32, 8 },
            args = { image, out, pitch, left, top, width, height },
        }
        expect(out, image:slice(top, left, height, width), { exact = true })
    end,

    budgets = {
        {
            name = "The threads share the work",
            id = "loop",
            points = 4,
            measure = function(run, case)
                return run.global_store_requests / (case.height * ceil_div(case.width, 32))
            end,
            unit = "times the fewest store instructions",
            blame = "global_store_requests",
            at_most = 2,
        },
    },

    speed = {
        {
            name = "Keeps up with a copy",
            case = { pitch = 8192, left = 64, top = 10, width = 8000, height = 4000 },
            baseline = "copy",
            bytes = function(case) return 8 * case.width * case.height end,
            at_least = 0.5,
            modelled = true,
        },
    },

    pictures = { "source" },
    hints = {
        "Find `x` as you found `i` in one dimension, and `y` in the same way from the `.y` fields.",
        "Pixel (`x`, `y`) of the window is pixel (`left + x`, `top + y`) of the image. "
            .. "In either array, an index is row × row length + column.",
        "If `x < width && y < height`, copy `image[(top + y) * pitch + left + x]` "
            .. "to `out[y * width + x]`.",
        {
            when = { "out-of-bounds", "race" },
            "The grid sticks out past the window on the right and at the bottom. "
                .. "Does your guard stop both kinds of spare thread?",
            "Test `x` and `y` separately. Then check the store: a row of `out` is `width` long.",
        },
        {
            when = "wrong-output",
            "Look at where the first wrong pixel is. If row 0 is right, the step between rows is "
                .. "wrong. If even the first pixel is wrong, look at `left` and `top`.",
            "The two arrays have different row lengths: `pitch` for `image`, and `width` for `out`.",
        },
        { when = "loop", "The grid replaces both loops. Each thread has one `x` and one `y`." },
        {
            when = "unwritten",
            "Some pixels have no thread. Both coordinates need the block's position as well as "
                .. "the thread's, and the grid's `x` direction runs along the width.",
        },
    },
}
