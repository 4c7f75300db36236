local BLOCK = 16

-- Quantises as NVFP4 does: each block's scale takes its largest magnitude to about 6.
local function quantised_weights(rows, cols)
    local blocks = rows * cols // BLOCK
    local weights = random("f32", { blocks, BLOCK }) * random("f32", { blocks, 1 }, 0.5, 8)
    local scales = (weights:abs():max("row") / 6):to("e4m3")
    local codes = (weights / scales):to("e2m1")
    return codes:reshape({ rows, cols }):pack(4), scales, (codes * scales):reshape({ rows, cols })
end

return lab {
    kernel = "matvec(const unsigned char *codes, const __nv_fp8_e4m3 *scales, const float *x, "
        .. "float *y, int rows, int cols)",
    points = 10,
    cases = { { rows = 3, cols = 16 }, { rows = 37, cols = 208 }, { rows = 16, cols = 1024 } },

    run = function(case)
        local codes, scales, weights = quantised_weights(case.rows, case.cols)
        local x, y = random("f32", { case.cols, 1 }), output("f32", { case.rows, 1 })
        launch {
            grid = ceil_div(case.rows, 4), block = 128,
            args = { codes, scales, x, y, case.rows, case.cols },
        }
        expect(y, weights:matmul(x), { terms = case.cols, scale = 2 * math.sqrt(case.cols) })
        return { weights = weights }
    end,

    budgets = { { name = "Decodes in registers", measure = "local_bytes", at_most = 0 } },
    speed = {
        { name = "Outruns FP32 weights", case = { rows = 4096, cols = 4096 }, at_least = 1.2,
          modelled = true, baseline_name = "cuBLAS on the same weights in FP32",
          baseline = function(_, run)
              gemm { a = run.weights, b = run.args.x, c = run.args.y }
          end },
    },

    pictures = { "source" },
    hints = {
        "Code number `i` is `codes >> 4 * i & 15`. In it, bit 3 is the sign, bits 2 and 1 the "
            .. "exponent, and bit 0 the fraction.",
        "Count in halves: the magnitudes are 0, 1, 2, 3, 4, 6, 8 and 12 of them.",
        "That is `(2 + fraction) << (exponent - 1)`, or just `fraction` when the exponent is 0. "
            .. "Multiply the block's sum by its scale once.",
        { when = "wrong-output",
          "Try your `decode` on paper: codes 0 to 7 must give 0, 0.5, 1, 1.5, 2, 3, 4 and 6.",
          "The first code is in the *lowest* four bits. And is the scale applied?" },
        { when = "local_bytes",
          "A table in a local array is rebuilt in memory by every thread. Compute the value "
              .. "from its bits, or pack the table into one integer." },
        { when = "slow",
          "Decoding is now the bottleneck. Use shifts and selects, not `powf` or branches." },
    },
}
