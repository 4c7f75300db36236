local modelled = require("modelled")
local products = require("products")

return lab {
    kernel = "matmul(const half *a, const half *bt, float *c, int m, int n, int k)",
    capability = "8.0",
    points = 10,
    cases = {
        { m = 128, n = 128, k = 32 }, { m = 256, n = 128, k = 64 }, { m = 128, n = 256, k = 96 },
    },
    run = products.run_fp16(128, 128),

    budgets = {
        products.computed_by("Runs on the Tensor Cores", "tensor_flops"),
        { name = "Loads whole fragments", id = "requests", pictures = "source", points = 3, at_most = 0.4,
          unit = "shared loads for each mma", blame = "shared_load_requests",
          measure = function(run, case)
              return run.shared_load_requests / (case.m // 16 * (case.n // 8) * (case.k // 16))
          end },
        { name = "No bank conflicts", measure = "bank_conflict_ratio", at_most = 1.1, points = 3 },
    },
    speed = { modelled(products.beats_starter(1.25), 4) },

    pictures = { "banks", "source", "fragment" },
    hints = {
        "Each lane passes `ldmatrix` the address of one row of one square, not of its own "
            .. "elements.",
        "For `a`, lanes 0 to 15 point at rows 0 to 15, and lanes 16 to 31 at the same rows, eight "
            .. "columns on.",
        "`&tile[top + lane % 16][d + lane / 16 * 8]` serves for `bt` too, if you name the four "
            .. "registers in the order in which the squares arrive.",
        { when = "requests", "Both `load_a` and `load_b` can be a single `ldmatrix`." },
        { when = "bank_conflict_ratio",
          "The banks make eight groups of 16 bytes. Which groups do eight rows start in, at this "
              .. "`PITCH`?",
          "Make a row an odd number of groups long: add 8 halves." },
        { when = "misaligned",
          "Every row of a square must start at a multiple of 16 bytes, which is 8 halves." },
        { when = "wrong-output",
          "Lanes 8 to 15 choose the second register. Compare where they point with the "
              .. "starter's loads." },
    },
}
