local modelled = require("modelled")
local products = require("products")

return lab {
    kernel = "matmul(const half *values, const unsigned short *positions, const half *bt, "
        .. "float *c, int m, int n, int k)",
    capability = "8.0",
    points = 10,
    cases = { { m = 16, n = 8, k = 32 }, { m = 32, n = 24, k = 64 }, { m = 48, n = 72, k = 160 } },

    run = function(case)
        local a, values, positions = random("f16", { case.m, case.k }):keep_largest(2, 4)
        local bt, c = random("f16", { case.n, case.k }), output("f32", { case.m, case.n })
        launch {
            grid = products.grid(case, 16, 32), block = 128,
            args = { values, positions:pack(2):view("u16"), bt, c, case.m, case.n, case.k },
        }
        products.expect_tensor_sums(c, a:matmul(bt:transpose()), case)
    end,

    budgets = { products.computed_by("Skips the zeros", "tensor_sparse_flops") },
    speed = { modelled(products.beats_starter(1.1), 4) },

    pictures = { "fragment" },
    hints = {
        "Load `a_part` from `values` just as you would from a dense matrix of width `k / 2`, at "
            .. "column `k0 / 2`.",
        "One element of `positions` describes 16 columns of one row. This lane needs two of them: "
            .. "for rows `top + y` and `top + y + 8`.",
        "Take element `k0 / 16 + lane % 2` of each of those rows, and pass `upper | lower << 16`.",
        { when = "tensor",
          "`mma_sparse` takes the stored values as they are. You need neither `expand` nor "
              .. "`mma`." },
        { when = "wrong-output",
          "Of four lanes, the first describes the left 16 columns and the second the right 16.",
          "Each of those lanes has row `y` in its low 16 bits, and row `y + 8` in its high 16." },
        { when = "out-of-bounds",
          "A row of `values` has `k / 2` elements, and a row of `positions` `k / 16`." },
    },
}
