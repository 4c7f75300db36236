local modelled = require("modelled")
local products = require("products")

-- Rows of differing sizes, each stored as integers and the worth of one step.
local function quantised(rows, k)
    return random("i8", { rows, k }, -127, 127), random("f32", { rows, 1 }, 0.005, 0.02)
end

return lab {
    kernel = "matmul(const signed char *a, const signed char *bt, const float *a_scale, "
        .. "const float *b_scale, float *c, int m, int n, int k)",
    capability = "7.5",
    points = 10,
    cases = { { m = 16, n = 16, k = 32 }, { m = 48, n = 16, k = 64 }, { m = 48, n = 80, k = 96 } },

    run = function(case)
        local a, a_scale = quantised(case.m, case.k)
        local bt, b_scale = quantised(case.n, case.k)
        local c = output("f32", { case.m, case.n })
        launch {
            grid = products.grid(case, 32, 32), block = 128,
            args = { a, bt, a_scale, b_scale, c, case.m, case.n, case.k },
        }
        expect(c, (a * a_scale):matmul((bt * b_scale):transpose()), { terms = case.k })
    end,

    budgets = { products.computed_by("Runs on the Tensor Cores, in INT8", "tensor_int8_flops") },
    speed = { modelled(products.beats_cuda_cores("starter.cu"), 4) },

    pictures = { "fragment" },
    hints = {
        "The loop is that of the last lab, with `signed char` inputs and an `int` accumulator.",
        "A lane cannot tell which rows and columns its part of a fragment covers. Store the sums "
            .. "to shared memory, and scale them on their way to `c`.",
        "Declare `__shared__ __align__(32) int staged[4][TILE][TILE]`. Store to `staged[warp]`, "
            .. "call `__syncwarp()`, and share out the 256 elements as the starter does.",
        { when = "tensor",
          "The scales are the same all along `k`, so leave them out of the loop, and give the "
              .. "integers to `mma_sync` as they are." },
        { when = "wrong-output",
          "Element `(row, col)` needs both `a_scale[row]` and `b_scale[col]`.",
          "Are the fragments `signed char`, and is the one for `bt` `col_major`?" },
        { when = "race",
          "Each of the four warps needs a staging tile of its own, and a `__syncwarp()` between "
              .. "storing and reading it." },
    },
}
