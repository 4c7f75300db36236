local programs = require("programs")

local function in_arrays(figure)
    return function(run, case) return run[figure] / (4 * case.n) end
end

return lab {
    program = "simulate(float *fish, int n, int years, double *total)",
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = { { n = 1, years = 1 }, { n = 3001, years = 3 }, { n = 16384, years = 10 } },

    run = function(case)
        local before = random("f32", case.n, 1, 500)
        local fish, total = managed(inout(before)), output("f64", 1)
        call { args = { fish, case.n, case.years, total } }

        local want = (before * 1.25 ^ case.years):minimum(1000)
        expect(fish, want, { terms = case.years })
        expect(total, want:sum(), { precision = "f32", rel = 1e-4 })
    end,

    budgets = {
        {
            name = "The pages make one round trip", id = "ping-pong", points = 4,
            measure = in_arrays("migrated_bytes"), unit = "times the array migrated", at_most = 2.1,
        },
        {
            name = "They move in bulk", id = "faults", points = 3,
            measure = in_arrays("faulted_bytes"), unit = "times the array moved by page faults", at_most = 0.1,
        },
        {
            name = "Needs no second copy of the array", id = "copies",
            measure = function(run, case) return (run.bytes_to_device + run.bytes_to_host) / (4 * case.n) end,
            unit = "times the array was copied", at_most = 0.1,
        },
        -- A pond that is full needs no arithmetic, and about half of them fill.
        programs.gpu_does(function(case) return case.n * case.years / 4 end),
    },

    pictures = { "timeline" },
    hints = {
        "Go through one year and note who touches `fish`, in order. Each change of hands moves every page.",
        "The limit of 1,000 can be applied on the GPU, in `breed` or in a second kernel.",
        "Prefetch to GPU 0, launch all the years, prefetch to `cudaCpuDeviceId`, wait, and then add up.",
        {
            when = "ping-pong",
            "The host's loop pulls the pages back every year, and the next kernel pulls them over again. "
                .. "Prefetching would only make those trips quicker.",
            "Move the `fminf` into the kernel. Then the yearly loop holds nothing but the launch.",
        },
        {
            when = "faults",
            "There are two trips, and each needs its prefetch: before the first kernel, and before the "
                .. "host adds up.",
            "`prefetch` counts bytes. The host's number is `cudaCpuDeviceId`.",
        },
        {
            when = "missing-wait",
            "Launches and prefetches only join a queue. Call `cudaDeviceSynchronize()` before the host reads.",
        },
        { when = "cpu-answer", "Doing it all on the host moves no pages, but the years belong on the GPU." },
        { when = "copies", "Kernels can use `fish` as it is. That is what managed memory is for." },
        { when = "wrong-output", "Each year multiplies by 1.25 first, and then applies the limit." },
    },
}
