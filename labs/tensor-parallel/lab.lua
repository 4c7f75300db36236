local programs = require("programs")

local GPUS = 2

local timed = {
    name = "8 GPUs, batch = 32, width = 32, slice = 512",
    gpus = 8, batch = 32, width = 32, slice = 512, model = "h100",
}

local function layer_flops(case)
    return 4 * case.batch * case.width * case.slice * case.gpus
end

local function largest_share(run, case)
    local flops, most = {}, 0
    for _, work in ipairs(run.timeline) do
        flops[work.gpu] = (flops[work.gpu] or 0) + work.flops
        most = math.max(most, flops[work.gpu])
    end
    return 100 * most / layer_flops(case)
end

-- Names the two mistakes that a table of wrong numbers would not reveal.
local function diagnose(y, x, parts, want)
    local function holds(values) return (y - values):abs():max() < 1e-3 end
    ensure(not holds(want + x * (#parts - 1)), ("y contains x %d times, once from each GPU."):format(#parts),
        "x-repeated")
    ensure(not holds(parts[1]) and not holds(parts[1] + x), "y[0] holds only GPU 0's own part.", "partial")
end

return lab {
    program = "run_layer(float **x, float **w1, float **w2, float **y, int gpus, int batch, int width, int slice)",
    gpus = GPUS,
    points = 20,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        { name = "2 GPUs, batch = 3, width = 5, slice = 7", batch = 3, width = 5, slice = 7 },
        { name = "3 GPUs, batch = 17, width = 40, slice = 9", gpus = 3, batch = 17, width = 40, slice = 9 },
        timed,
    },

    run = function(case)
        local gpus, batch, width, slice = case.gpus or GPUS, case.batch, case.width, case.slice
        local input = random("f32", { batch, width })
        local x = programs.on_each(gpus, function() return input end)
        local w1 = programs.on_each(gpus, function() return random("f32", { width, slice }) end)
        local w2 = programs.on_each(gpus, function() return random("f32", { slice, width }) end)
        local y = programs.on_each(gpus, function() return output("f32", { batch, width }) end)
        call { args = { x, w1, w2, y, gpus, batch, width, slice }, scale = 1 << 16 }

        local parts, want = {}, input
        for i = 1, gpus do
            parts[i] = input:matmul(w1[i]):maximum(0):matmul(w2[i])
            want = want + parts[i]
        end
        diagnose(y[1], input, parts, want)
        for _, result in ipairs(y) do
            expect(result, want, { terms = 4 * (width + slice * gpus) })
        end
    end,

    budgets = {
        {
            name = "The arithmetic is shared out", id = "unshared", points = 2,
            measure = largest_share, unit = "percent of the layer on the busiest GPU", at_most = 14,
        },
        programs.ring_traffic(function(case) return case.batch * case.width end, timed),
        {
            name = "The GPUs compute most of the time", id = "idle", points = 3,
            measure = programs.percent_computing, modelled = true, unit = "percent", at_least = 75,
        },
        programs.direct(),
        programs.gpu_does(layer_flops),
        programs.no_leak,
    },

    pictures = { "timeline", "links" },
    hints = {
        "Write down the shapes on one GPU. What shape is `x[g]` times `w1[g]`? And that times `w2[g]`?",
        "Each GPU needs a `hidden` buffer of `batch * slice` floats, and a `spare` of `batch * width` "
            .. "for the all-reduce. Then it runs `matmul`, `relu` and `matmul`, into `y[g]`.",
        "The calls are `matmul(x[g], w1[g], hidden[g], batch, slice, width)` and "
            .. "`matmul(hidden[g], w2[g], y[g], batch, width, slice)`. Then all-reduce `y`.",
        { when = "partial", "Each GPU has computed some of the terms of every sum. Which collective adds them up?" },
        {
            when = "x-repeated",
            "The all-reduce adds up whatever is in each `y[g]`. Add `x` on one GPU before it, or on every "
                .. "GPU after it.",
        },
        {
            when = { "wrong-output", "out-of-bounds", "uninitialized", "invalid-call" },
            "`matmul` takes the result's rows, its columns, and then the length of the sums. `relu` goes "
                .. "between the two products, and `x` is added once.",
        },
        {
            when = "race",
            "Your ring began with its data ready, but here the products may still be running. The first "
                .. "step must wait for them too.",
        },
        { when = "wrong-device", "Allocations, `matmul`, `relu` and `add` all go to the current GPU." },
        { when = "traffic", "Only `y` should cross, and by a ring. The weights and `hidden` stay where they are." },
        {
            when = "idle",
            "Queue both products on every GPU before you wait for any. `cudaFree` waits too, so free last.",
        },
        { when = "unshared", "Each GPU multiplies by its own slices, once." },
        { when = "staged", "Keep `open_routes`, and copy from GPU to GPU." },
        { when = "leak", "Free every GPU's buffers, once all the GPUs have finished." },
    },
}
