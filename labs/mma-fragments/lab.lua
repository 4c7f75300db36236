local modelled = require("modelled")
local products = require("products")

return lab {
    kernel = "matmul(const half *a, const half *bt, float *c, int m, int n, int k)",
    capability = "8.0",
    points = 10,
    cases = { { m = 16, n = 8, k = 16 }, { m = 32, n = 24, k = 32 }, { m = 48, n = 72, k = 80 } },
    run = products.run_fp16(16, 32),

    budgets = { products.computed_by("Runs on the Tensor Cores", "tensor_flops") },
    speed = { modelled(products.beats_cuda_cores("baseline.cu"), 4) },

    pictures = { "fragment" },
    hints = {
        "Work out this lane's place in a square once: row `y = lane / 4`, column "
            .. "`x = lane % 4 * 2`.",
        "`a_part[0]` is `pair(a, k, top + y, k0 + x)`. The other registers add 8 to the row, the "
            .. "column, or both.",
        "`sums[0]` and `sums[1]` go to row `top + y`, at columns `left + x` and the next. The "
            .. "other two go eight rows lower.",
        { when = "wrong-output",
          "The squares of `a` go down first: `a_part[1]` is *below* `a_part[0]`.",
          "`bt` is read like the upper half of `a`, from row `left + y`." },
        { when = { "misaligned", "race" },
          "Each lane holds two columns, so lanes are two columns apart." },
        { when = "unwritten",
          "Every lane has four sums to store, in two rows that are eight apart." },
        { when = "tensor",
          "Leave the arithmetic to `mma`. The task is only to load and to store." },
    },
}
