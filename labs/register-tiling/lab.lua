local modelled = require("modelled")
local products = require("products")

return lab {
    kernel = "matmul(const float *a, const float *b, float *c, int m, int n, int k)",
    points = 10,
    cases = {
        { m = 3, n = 2, k = 5 }, { m = 131, n = 70, k = 21 }, { m = 128, n = 256, k = 256 },
    },
    run = products.run_fp32(128, { 16, 16 }),

    budgets = {
        products.intensity(24),
        { name = "Reuses what it reads from shared memory", id = "shared-reuse", points = 3,
          unit = "FLOPs a wavefront", blame = "shared_wavefronts", at_least = 100,
          measure = function(run, case)
              return products.flops(case) / math.max(run.shared_wavefronts, 1)
          end },
        { name = "The sums stay in registers", measure = "local_bytes", at_most = 0 },
    },
    speed = { modelled(products.beats_starter(2.5), 4) },

    pictures = { "source", "roofline" },
    hints = {
        "Turn the loops inside out. The walk along `k` goes outermost, with "
            .. "`float sums[OWN][OWN] = {}` declared before it.",
        "`load_tile` takes a tile of any size: make them `[TILE][DEPTH]` and `[DEPTH][TILE]`.",
        "For each `d`, read this thread's 8 values of `a_tile` and 8 of `b_tile` into arrays. "
            .. "Then add all 64 of their products to the sums.",
        { when = "intensity",
          "The block loads the same rows and columns eight times. One pair of tiles should "
              .. "serve all of its 128 x 128 results." },
        { when = "shared-reuse",
          "With `d` in the outer loop, a value read from a tile can serve eight sums at once.",
          "Check the bank conflicts too: neighbouring lanes should read neighbouring columns." },
        { when = "local_bytes",
          "Registers cannot be indexed at run time. Loops over `sums` need constant bounds, and "
              .. "perhaps `#pragma unroll`." },
        { when = "race",
          "The tiles need a barrier after they are filled, and another after they are used." },
        { when = "wrong-output",
          "Do the reads from the tiles and the final stores agree on whose rows and columns are "
              .. "whose?" },
    },
}
