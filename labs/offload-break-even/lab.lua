local programs = require("programs")

-- The costs that the README gives, in microseconds.
local function cpu_time(case)
    return 0.0005 * case.n * case.steps
end

local function gpu_time(case)
    return 2 * (10 + 0.0001 * 4 * case.n) + 4 * case.steps
end

local function picks_the_faster(n, steps)
    local job = { n = n, steps = steps }
    local gpu_wins = gpu_time(job) < cpu_time(job)
    return {
        name = ("Picks the faster side for n = %d, steps = %d"):format(n, steps),
        id = gpu_wins and "missed-offload" or "needless-offload",
        case = job,
        check = function(run)
            local offloaded = run.launch_count > 0
            return offloaded == gpu_wins,
                ("It ran on the %s. By the given costs, the CPU takes %.1f µs and the GPU %.1f µs.")
                    :format(offloaded and "GPU" or "CPU", cpu_time(job), gpu_time(job))
        end,
    }
end

local long_job = { n = 12001, steps = 15 }
local gpu_job = { name = "a long job", n = long_job.n, steps = long_job.steps, needs = "kernels" }

return lab {
    program = "cool(float *x, int n, int steps)",
    points = 10,
    limits = { calls = 1000, host_seconds = 1, instructions = 4000000 },
    cases = { { n = 1, steps = 1 }, { n = 30011, steps = 6 }, long_job },

    run = function(case)
        local before = random("f32", case.n, 100, 900)
        local x = inout(before)
        -- Some jobs belong on the CPU. The budgets say which.
        call { args = { x, case.n, case.steps }, needs = case.needs or "nothing" }
        expect(x, (before - 20) * 0.98 ^ case.steps + 20, { rel = 2e-5 })
    end,

    budgets = {
        {
            name = "Makes one round trip", id = "round-trips", points = 4,
            measure = function(run, case) return (run.bytes_to_device + run.bytes_to_host) / (4 * case.n) end,
            unit = "times the array crossed PCIe", at_most = 2,
        },
        picks_the_faster(1000, 100),
        picks_the_faster(100000, 1),
        picks_the_faster(24000, 4),
        picks_the_faster(24000, 5),
        programs.gpu_does(function(case) return 2 * case.n * case.steps end, gpu_job),
        programs.no_leak,
    },

    speed = {
        {
            name = "A long job pays for its trip", case = { n = 1 << 22, steps = 100 },
            measure = function(run, case)
                -- A job that stays on the CPU takes none of the GPU's time, and gains nothing.
                return run.seconds > 0 and cpu_time(case) * 1e-6 / run.seconds or 1
            end,
            unit = "times as fast as the given CPU", at_least = 3, modelled = true,
        },
    },

    pictures = { "timeline" },
    hints = {
        "Start with `cool_on_gpu`. Between two steps, does the host do anything with `x`?",
        "In `gpu_is_faster`, write each side's time as a sum. Which costs are paid once, and which "
            .. "in every step?",
        "One copy takes `PER_COPY + PER_BYTE * n * sizeof(float)`. The GPU needs two of those and "
            .. "`steps` launches. The CPU needs `CPU_PER_ELEMENT * n * steps`.",
        {
            when = { "round-trips", "slow" },
            "A kernel's results stay in device memory, where the next launch can read them.",
            "Copy in before the loop and copy out after it. Only the launch stays inside.",
        },
        {
            when = "needless-offload",
            "Your estimate is too kind to the GPU. It pays for a copy in, a copy out and a launch "
                .. "for every step.",
            "A copy has a fixed cost as well as a cost for each byte, and a `float` is 4 bytes.",
        },
        {
            when = { "missed-offload", "cpu-answer" },
            "Your estimate is too hard on the GPU. With the data kept there, how many copies does "
                .. "the whole job need? And the CPU pays for every element in every step.",
        },
        {
            when = { "wrong-output", "uninitialized" },
            "Copy in once before the first launch, launch `steps` times, and copy out after the last.",
        },
        { when = "leak", "`d_x` still needs its `cudaFree`." },
    },
}
