-- What the matrix-product labs share. Their cases have the fields m, n and k.
local products = {}

--- The operations that the product needs, a multiply-add counting as two.
function products.flops(case)
    return 2 * case.m * case.n * case.k
end

--- The grid that covers c with tiles of rows x cols.
function products.grid(case, rows, cols)
    return { ceil_div(case.n, cols), ceil_div(case.m, rows) }
end

--- A `run` for matmul(a, b, c, m, n, k) in FP32.
function products.run_fp32(tile, block)
    return function(case)
        local a, b = random("f32", { case.m, case.k }), random("f32", { case.k, case.n })
        local c = output("f32", { case.m, case.n })
        launch {
            grid = products.grid(case, tile, tile), block = block,
            args = { a, b, c, case.m, case.n, case.k },
        }
        expect(c, a:matmul(b), { terms = case.k })
    end
end

--- Random FP16 inputs, an FP32 output, and the product that it should hold.
function products.fp16_problem(case)
    local a, bt = random("f16", { case.m, case.k }), random("f16", { case.n, case.k })
    return a, bt, output("f32", { case.m, case.n }), a:matmul(bt:transpose())
end

--- A tensor map whose boxes are `rows` rows of 64 halves, in the layout that wgmma reads.
function products.swizzled(matrix, rows)
    return tensor_map(matrix, { box = { rows, 64 }, swizzle = 128 })
end

--- Tensor Cores truncate their sums, so the error grows with k and not with its square root.
function products.expect_tensor_sums(c, want, case)
    expect(c, want, { terms = case.k * ceil_div(case.k, 256) * 4 })
end

--- A `run` for matmul(a, bt, c, m, n, k) in FP16, with four warps to a tile of rows x cols.
function products.run_fp16(rows, cols)
    return function(case)
        local a, bt, c, want = products.fp16_problem(case)
        launch {
            grid = products.grid(case, rows, cols), block = 128,
            args = { a, bt, c, case.m, case.n, case.k },
        }
        products.expect_tensor_sums(c, want, case)
    end
end

--- A budget, with the diagnosis "tensor": the whole product is counted by `counter`.
function products.computed_by(name, counter, case)
    return {
        name = name, id = "tensor", pictures = {}, case = case, points = 3,
        measure = counter, at_least = products.flops,
    }
end

--- A budget, with the diagnosis "intensity": useful operations for each byte loaded.
function products.intensity(at_least)
    return {
        name = "Reuses what it loads", id = "intensity", pictures = "roofline", points = 6,
        unit = "FLOPs for each byte loaded", blame = "global_load_sectors", at_least = at_least,
        measure = function(run, case)
            return products.flops(case) / (32 * run.global_load_sectors)
        end,
    }
end

local function speed_check(file, what, factor, side, case)
    case.m, case.n, case.k = side, side, side
    return {
        name = "Outruns " .. what, case = case,
        baseline = file, baseline_name = what, at_least = factor, flops = products.flops,
    }
end

--- A speed check against the lab's own starter.
function products.beats_starter(factor)
    return speed_check("starter.cu", "the starter", factor, 2048, {})
end

--- A speed check against a plain kernel in `file`. `fields` are the case's other than its sizes.
function products.beats_cuda_cores(file, fields)
    return speed_check(file, "the CUDA cores", 4, 1024, fields or {})
end

return products
