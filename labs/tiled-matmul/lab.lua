local modelled = require("modelled")
local products = require("products")

return lab {
    kernel = "matmul(const float *a, const float *b, float *c, int m, int n, int k)",
    points = 10,
    cases = {
        { m = 1, n = 1, k = 9 }, { m = 32, n = 32, k = 32 }, { m = 45, n = 70, k = 51 },
        { m = 64, n = 96, k = 128 },
    },
    run = products.run_fp32(32, { 32, 32 }),

    budgets = {
        products.intensity(6),
        { name = "No bank conflicts", measure = "bank_conflict_ratio", at_most = 1.1 },
    },
    speed = { modelled(products.beats_starter(1.1), 4) },

    pictures = { "roofline", "banks" },
    hints = {
        "Declare two shared tiles of `TILE` x `TILE`. In each step along `k`, every thread loads "
            .. "one element of each.",
        "At step `k0`, thread `(x, y)` loads `a[row][k0 + x]` and `b[k0 + y][col]`, or zero if "
            .. "that lies outside the matrix.",
        "Each step is: load, barrier, add `a_tile[y][i] * b_tile[i][x]` for 32 values of `i`, "
            .. "barrier.",
        { when = "intensity",
          "The block needs just 32 rows of `a` and 32 columns of `b`. Load each value once, "
              .. "with `x` running along a row." },
        { when = "race",
          "One barrier keeps readers behind the writers. What keeps the next step's writers "
              .. "behind the readers?" },
        { when = { "uninitialized", "barrier-divergence" },
          "A thread with no result of its own still has elements to load for the others. Guard "
              .. "its loads and its store, and let it stay." },
        { when = "out-of-bounds",
          "`k` need not be a multiple of 32. Fill the rest of the tile with zeros." },
        { when = "bank_conflict_ratio",
          "The lanes of a warp differ in `x`, so `x` should be a tile's last index." },
    },
}
