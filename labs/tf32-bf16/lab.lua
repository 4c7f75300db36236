local modelled = require("modelled")
local products = require("products")

local LOOSE, TIGHT = 1e-2, 4e-4
local ROWS, COLS = 48, 80

local function case_of(name, magnitude, allowed_error)
    return {
        name = name, m = ROWS, n = COLS, k = 64, magnitude = magnitude, allowed_error = allowed_error,
    }
end
local large_loose = case_of("values up to a million, 1% allowed", 1e6, LOOSE)
local large_tight = case_of("values up to a million, 0.04% allowed", 1e6, TIGHT)

local function root_mean_square(values)
    return math.sqrt((values * values):mean())
end

return lab {
    kernel = "matmul(const float *a, const float *bt, float *c, int m, int n, int k, "
        .. "float allowed_error)",
    capability = "8.0",
    points = 10,
    cases = {
        case_of("values up to 1, 1% allowed", 1, LOOSE),
        case_of("values up to 1, 0.04% allowed", 1, TIGHT),
        case_of("values up to 1e-8, 1% allowed", 1e-8, LOOSE),
        large_loose,
        large_tight,
    },

    run = function(case)
        local a = random("f32", { case.m, case.k }, -case.magnitude, case.magnitude)
        local bt = random("f32", { case.n, case.k }, -case.magnitude, case.magnitude)
        local c, want = output("f32", { case.m, case.n }), a:matmul(bt:transpose())
        launch {
            grid = products.grid(case, 32, 32), block = 128,
            args = { a, bt, c, case.m, case.n, case.k, case.allowed_error },
        }
        -- A corner shows the size of a large product, without working all of it out.
        local size = root_mean_square(want:slice(0, 0, ROWS, COLS))
        local off = root_mean_square(c - want) / size
        ensure(off < 0.5 or case.magnitude == 1,
            "Nothing of the product is left. Are the inputs within the format's range?", "range")
        expect(c, want, { rel = 0, abs = 0.1 * size })
        local message = "The relative error is %.3f%%, and %.3f%% is allowed."
        ensure(off <= case.allowed_error, message:format(100 * off, 100 * case.allowed_error),
            "precision")
    end,

    budgets = {
        { name = "Uses BF16 when that is enough", id = "cheapest", pictures = {}, case = large_loose, points = 2,
          measure = "tensor_bf16_flops", at_least = products.flops },
        products.computed_by("Uses TF32 when it is not", "tensor_tf32_flops", large_tight),
    },
    speed = {
        modelled(products.beats_cuda_cores("baseline.cu", { magnitude = 1, allowed_error = TIGHT }), 4),
    },

    pictures = { "fragment" },
    hints = {
        "`tile_16_bit` works for `__nv_bfloat16` too. See which cases that passes.",
        "TF32 fragments have the shape 16, 16, 8 and the type `precision::tf32`. They load "
            .. "straight from `a + k0` and `bt + k0`.",
        "Rounding to BF16 is off by at most 1/256. Use it if `allowed_error` is at least that.",
        { when = "range",
          "Half ends at 65,504, and below 0.00000003 it has only zero. Which formats keep all "
              .. "eight exponent bits of a float?" },
        { when = "precision",
          "About 0.2% is the error of BF16. A tighter limit needs more fraction bits.",
          "About 0.07% is the error of TF32 without rounding. Pass every element of each "
              .. "fragment's `x[]` through `__float_to_tf32`." },
        { when = "cheapest",
          "TF32 has half the peak rate of BF16. Keep it for the cases that need it." },
        { when = "tensor",
          "When BF16 is not precise enough, TF32 still is, and it runs on the Tensor Cores." },
    },
}
