-- Clocks are rounded differently from one source to the next.
local TOLERANCE = 0.01

local function compare(name, got, want, diagnosis)
    local factor = got / want
    local how = factor > 1 and ("%.4g times too large"):format(factor) or ("%.4g times too small"):format(1 / factor)
    ensure(math.abs(factor - 1) <= TOLERANCE,
        ("*%s is %g, but for the %s it should be %g%s.")
            :format(name, got, gpu().name, want, factor > 0 and ": " .. how or ""),
        diagnosis)
end

return lab {
    program = "describe_gpu(double *tflops, double *gbps, int *resident_threads)",
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        { name = "The GPU in use" },
        { name = "An H200", model = "h200" },
        { name = "A T4", model = "t4" },
    },

    run = function()
        local tflops, gbps, threads = output("f64", 1), output("f64", 1), output("i32", 1)
        call { args = { tflops, gbps, threads }, needs = "nothing" }

        local model = gpu()
        compare("tflops", tflops[0], model.sms * model.fp32_lanes_per_sm * 2 * model.boost_mhz / 1e6, "flops")
        compare("gbps", gbps[0], model.memory_gbps, "bandwidth")
        compare("resident_threads", threads[0], model.sms * model.threads_per_sm, "threads")
    end,

    hints = {
        "Begin with `cudaDeviceProp gpu;` and `cudaGetDeviceProperties(&gpu, 0)`. The clocks and the "
            .. "bus width come from `cudaDeviceGetAttribute`.",
        "Print each number that you get, and write its unit beside it. The check shows what you print.",
        {
            when = "flops",
            "The peak is SMs × lanes per SM × FLOPs per lane per cycle × cycles per second.",
            "Out by 2? An FMA counts twice. By 1,000? The clock is in kHz. By a strange factor? An `int` "
                .. "overflows above 2 × 10⁹, so multiply as `double`.",
        },
        {
            when = "bandwidth",
            "The bandwidth is transfers per second × bytes per transfer. Use the *memory's* clock.",
            "The memory transfers twice in each cycle, its clock is in kHz, and its bus width is in bits.",
        },
        {
            when = "threads",
            "Every SM holds `maxThreadsPerMultiProcessor` threads. That is not the limit for one block.",
        },
    },
}
