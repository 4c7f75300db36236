local programs = require("programs")

local timed = { name = "n = 20000 on 4 GPUs", n = 20000, gpus = 4, model = "h100" }

return lab {
    program = "square_all(const float *x, float *y, int n)",
    gpus = 2,
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        { name = "n = 1000 on 1 GPU", n = 1000, gpus = 1 },
        { name = "n = 1001 on 2 GPUs", n = 1001 },
        { name = "n = 5 on 8 GPUs", n = 5, gpus = 8 },
        timed,
    },

    run = function(case)
        local x, y = random("f32", case.n), pinned(output("f32", case.n))
        call { args = { pinned(x), y, case.n }, scale = 4096 }
        expect(y, x * x)
    end,

    budgets = {
        { name = "Uses every GPU", id = "idle", measure = "gpus_used", unit = "GPUs had work", at_least = 4 },
        {
            name = "Each holds only its share", id = "memory", pictures = {}, points = 2,
            measure = function(run, case) return 100 * run.peak_device_bytes / (4 * case.n) end,
            unit = "percent of the array on the fullest GPU", at_most = 27,
        },
        {
            name = "They work at the same time", id = "in-turn", points = 3,
            measure = programs.gain_from_overlap, modelled = true,
            unit = "times as fast as taking turns", at_least = 3,
        },
        programs.gpu_does(function(case) return case.n end),
        programs.no_leak,
    },

    pictures = { "timeline" },
    hints = {
        "Ask `cudaGetDeviceCount`, and keep an array of device pointers with one for each GPU.",
        "With `share = (n + gpus - 1) / gpus`, GPU `g` takes the elements from `g * share` on. The "
            .. "last ones get fewer, or none.",
        "One loop allocates and queues the work, and a second waits and frees. Each begins with "
            .. "`cudaSetDevice(gpu)`.",
        { when = "idle", "Allocations and launches go to the current device. `cudaSetDevice` changes it." },
        { when = "memory", "A GPU needs room for its own elements only. Its buffer starts at its first." },
        {
            when = "in-turn",
            "While the host waits for one GPU, it cannot start the next. Which of your calls wait?",
            "Use `cudaMemcpyAsync` both ways, and wait in a loop of its own. `cudaFree` waits too.",
        },
        {
            when = "wrong-device",
            "A kernel runs on the current device, wherever its arguments are. Every loop over the "
                .. "GPUs needs its own `cudaSetDevice`.",
        },
        { when = "missing-wait", "`cudaDeviceSynchronize` waits only for the current device. Call it for each." },
        { when = "invalid-launch", "With 5 elements and 8 GPUs, some GPUs have none. Launch nothing on those." },
        {
            when = { "out-of-bounds", "unwritten", "wrong-output", "invalid-call" },
            "Add the GPU's first element to the host pointers only. Round the share up, and cut the "
                .. "last one short.",
        },
        { when = "leak", "Every GPU's buffer needs its own `cudaFree`." },
    },
}
