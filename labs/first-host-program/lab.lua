return lab {
    program = "saxpy_on_gpu(float a, const float *x, float *y, int n)",
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = { { n = 17 }, { n = 1000 }, { n = 10007 } },

    run = function(case)
        local x, old = random("f32", case.n), random("f32", case.n)
        local y = inout(old)
        call { args = { 2.5, x, y, case.n } }
        expect(y, x * 2.5 + old)
    end,

    budgets = {
        { name = "The GPU does the arithmetic", id = "cpu-answer", pictures = {}, measure = "flops",
          at_least = function(case) return 2 * case.n end },
        { name = "The threads share the work", measure = "lane_efficiency", at_least = 0.5 },
        { name = "Moves only what is needed", id = "extra-copy", unit = "bytes",
          measure = function(run) return run.bytes_to_device + run.bytes_to_host end,
          at_most = function(case) return 12 * case.n end,
          advice = "The kernel reads x and y, and changes only y." },
        { name = "Frees what it allocates", id = "leak", measure = "leaked_bytes", at_most = 0,
          pictures = {} },
    },

    pictures = { "timeline" },
    hints = {
        "Five steps: `cudaMalloc`, `cudaMemcpy` to the device, launch, `cudaMemcpy` back, `cudaFree`.",
        "Keep two new pointers, such as `device_x` and `device_y`, and give those to the kernel.",
        "With blocks of 256 threads, launch `saxpy<<<(n + 255) / 256, 256>>>(a, device_x, device_y, n)`.",
        { when = "out-of-bounds",
          "A kernel can follow only pointers from `cudaMalloc`, and every size is in bytes." },
        { when = "uninitialized",
          "The kernel reads both arrays. Was each copied in, with `n * sizeof(float)` bytes?" },
        { when = "invalid-call", "`cudaMemcpy` takes the destination first, like an assignment." },
        { when = "invalid-launch", "`n / 256` rounds down, and a block holds at most 1,024 threads." },
        { when = "wrong-output", "The kernel changes the device's copy. Is it copied back to `y`?" },
        { when = "cpu-answer", "The result must come from the kernel, not from a loop on the host." },
        { when = "lane_efficiency", "Launch a thread for each element, in blocks of whole warps." },
        { when = "extra-copy", "`x` has not changed, so it need not come back." },
        { when = "leak", "Each `cudaMalloc` needs its `cudaFree`." },
    },
}
