local modelled = require("modelled")
local products = require("products")

return lab {
    kernel = "matmul(const half *a, const half *bt, float *c, int m, int n, int k)",
    capability = "7.0",
    points = 10,
    cases = { { m = 16, n = 16, k = 16 }, { m = 48, n = 16, k = 32 }, { m = 48, n = 80, k = 96 } },
    run = products.run_fp16(32, 32),

    budgets = { products.computed_by("Runs on the Tensor Cores", "tensor_flops") },
    speed = { modelled(products.beats_cuda_cores("starter.cu"), 4) },

    pictures = { "fragment" },
    hints = {
        "Declare three fragments of shape 16, 16, 16: `matrix_a`, `matrix_b` and a `float` "
            .. "`accumulator`. Fill the last with zeros.",
        "Step along `k` by 16. Load the tile of `a` at row `top` and that of `bt` at row `left`, "
            .. "and call `mma_sync`. Store once, after the loop.",
        "`load_matrix_sync(b_part, bt + left * k + k0, k)`, with `b_part` declared `col_major`.",
        { when = "tensor",
          "Only `mma_sync` reaches a Tensor Core. No lane has a loop of its own any more." },
        { when = "wrong-output",
          "A row of `bt` is a column of `b`. Which layout does that make its fragment?",
          "The last argument of a load is the distance between the matrix's rows: `k`, or `n` for "
              .. "`c`.",
          "If only the third or fourth digit is wrong, the accumulator is too narrow. Make it "
              .. "`float`." },
        { when = { "out-of-bounds", "misaligned" },
          "Every lane passes the same pointer: the tile's corner, with no `threadIdx` in it." },
    },
}
