local programs = require("programs")

local DAYS, SCALE = 1825, 8192

-- The H100 is a given of the budgets, whichever GPU the learner simulates.
local timed = { name = "n = 8192", n = 8192, model = "h100" }

return lab {
    program = "forecast(const short *rates, double *balances, int n)",
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = { { n = 3 }, { n = 1003 } },

    run = function(case)
        local rates, balances = random("i16", case.n, 100, 900), output("f64", case.n)
        call { args = { rates, balances, case.n }, scale = SCALE }
        local growth = (rates:to("f32") / 3650000 + 1):to("f64")
        expect(balances, (growth ^ DAYS - 1) / (growth - 1), { rel = 1e-4 })
    end,

    budgets = {
        {
            name = "Copies use pinned memory", id = "pageable", case = timed, points = 2,
            measure = "pageable_bytes", at_most = 0,
        },
        {
            name = "Each element crosses once each way", id = "extra-copy", case = timed,
            measure = function(run, case) return (run.bytes_to_device + run.bytes_to_host) / case.n end,
            unit = "bytes copied for each element", at_most = 8,
        },
        {
            name = "Copies and kernels overlap", id = "in-turn", case = timed, points = 4,
            measure = programs.gain_from_overlap, modelled = true,
            unit = "times as fast as taking turns", at_least = 1.6,
        },
        programs.gpu_does(function(case) return 2 * (DAYS - 1) * case.n end, timed),
        { name = "Frees what it allocates", id = "leak", case = timed, measure = "leaked_bytes", at_most = 0,
          pictures = {} },
    },

    speed = {
        {
            name = "The overlap holds with this GPU's times", case = { n = 1 << 24 },
            measure = programs.gain_from_overlap, unit = "times as fast as taking turns", at_least = 1.3,
        },
    },

    pictures = { "timeline" },
    hints = {
        "First replace `malloc` and `free` with `cudaMallocHost` and `cudaFreeHost`, and check again.",
        "Make an array of 8 streams. Chunk `c` starts at element `c * size`, where "
            .. "`size = (n + 7) / 8`, and its copy in, launch and copy out all go into stream `c`.",
        "Use three loops: one creates the streams, one queues every chunk, and one waits for each "
            .. "stream and destroys it.",
        { when = "pageable", "`cudaMallocHost(&buffer, bytes)` pins the buffer. Free it with `cudaFreeHost`." },
        {
            when = { "in-turn", "slow" },
            "Overlap needs several chunks, each with its own stream, and no waiting until all are queued.",
            "Does every copy use `cudaMemcpyAsync`, and every launch `<<<blocks, 256, 0, stream>>>`? One "
                .. "call in the default stream makes all the others wait.",
        },
        {
            when = "missing-wait",
            "`write_balances` reads the buffer on the host. Wait for every stream before it does.",
        },
        {
            when = { "race", "extra-copy" },
            "Each stream must keep to its own chunk. Add the chunk's first element to both pointers, "
                .. "and pass the chunk's length, not `n`.",
        },
        {
            when = { "wrong-output", "out-of-bounds", "invalid-call", "uninitialized" },
            "`n` need not divide evenly. Round the chunk size up, and give the last chunk "
                .. "`min(size, n - first)` elements.",
        },
        { when = "invalid-launch", "With a tiny `n` some chunks are empty. A launch needs a block, so skip them." },
        { when = "leak", "Pinned memory is freed by `cudaFreeHost`, and device memory by `cudaFree`." },
    },
}
