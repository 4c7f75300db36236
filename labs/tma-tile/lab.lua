-- The means of 2 x 2 pixels, with a row of zeros under an image of odd height.
local function halved(image, rows, cols)
    local even = zeros("f32", { 2 * rows, 2 * cols }):paste(image, 0, 0)
    local across = even:reshape({ 2 * rows * cols, 2 }):sum("row"):reshape({ rows, 2 * cols })
    return (across:slice(0, 0, rows, cols) + across:slice(0, cols, rows, cols)) / 4
end

return lab {
    kernel = "shrink(CUtensorMap image, float *out, int rows, int cols)",
    capability = "9.0",
    points = 10,
    cases = {
        { height = 2, width = 4 }, { height = 64, width = 64 }, { height = 101, width = 140 },
    },

    run = function(case)
        local image = random("f32", { case.height, case.width }, 0, 1)
        local rows, cols = ceil_div(case.height, 2), case.width // 2
        local out = output("f32", { rows, cols })
        launch {
            grid = { ceil_div(case.width, 64), ceil_div(case.height, 64) }, block = { 32, 8 },
            args = { tensor_map(image, { box = { 64, 64 } }), out, rows, cols },
        }
        expect(out, halved(image, rows, cols), { terms = 4 })
    end,

    budgets = {
        { name = "Fetches each tile once", id = "once", measure = "async_copy_bytes",
          at_most = function(case)
              return 4 * round_up(case.height, 64) * round_up(case.width, 64)
          end },
    },
    speed = {
        { name = "Keeps up with a copy", case = { height = 4096, width = 4096 }, baseline = "copy",
          at_least = 0.7, modelled = true,
          bytes = function(case) return 5 * case.height * case.width end },
    },

    pictures = { "source" },
    hints = {
        "One thread does three things: it initialises `landed`, announces the bytes, and starts "
            .. "the copy.",
        "Only that thread arrives, so the barrier's count is 1. The bytes are `sizeof tile`.",
        "Then every thread calls `__syncthreads()`, and `barrier_wait(&landed, 0)`.",
        { when = "uninitialized",
          "Nothing has filled the tile yet. `tma_load` does, given `&image`." },
        { when = "missing-wait",
          "`__syncthreads()` waits for threads. Only the mbarrier knows when the bytes have "
              .. "landed.",
          "If you do wait, check that you announced every byte of the tile, and that only one "
              .. "thread of the 32 x 8 starts the copy." },
        { when = { "deadlock", "timeout" },
          "The phase ends when arrivals and bytes both match. How many threads arrive? How many "
              .. "bytes come?" },
        { when = "race",
          "One thread sets up the barrier, in both `x` and `y`. What keeps the others from "
              .. "waiting on it too soon?" },
        { when = "wrong-output", "`tma_load` takes the corner as `top`, then `left`." },
        { when = "once", "One call moves the whole tile, so only one thread should make it." },
    },
}
