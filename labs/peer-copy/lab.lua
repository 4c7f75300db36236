local programs = require("programs")

local function between_h100s(name, interconnect)
    return { name = name, n = 16384, from = 2, to = 3, gpus = 4, model = "h100", interconnect = interconnect }
end

local nvlink = between_h100s("GPU 2 to GPU 3 of four H100s, with NVLink", "nvswitch")
local pcie = between_h100s("The same with only PCIe", "pcie")

local function reaches(name, case, gbps)
    return {
        name = name, id = "staged", case = case, points = 2,
        measure = function(run) return 4 * case.n * run.scale / run.seconds / 1e9 end,
        modelled = true, unit = "GB/s", at_least = gbps,
    }
end

return lab {
    program = "hand_over(float *to, int to_gpu, const float *from, int from_gpu, int n)",
    gpus = 2,
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        { name = "GPU 0 to GPU 1", n = 1001, from = 0, to = 1 },
        { name = "GPU 1 to GPU 0 of two RTX 4090s", n = 77, from = 1, to = 0, model = "rtx4090" },
        nvlink,
    },

    run = function(case)
        local from, to = random("f32", case.n), on_device(output("f32", case.n), case.to)
        local scale = 16384
        call {
            args = { to, case.to, on_device(from, case.from), case.from, case.n },
            interconnect = case.interconnect, scale = scale, needs = "copies",
        }
        expect(to, from, { exact = true })
        return { scale = scale }
    end,

    budgets = {
        programs.direct(nvlink),
        reaches("Fills the NVLinks", nvlink, 300),
        reaches("Gains on PCIe too", pcie, 36),
        programs.no_leak,
    },

    pictures = { "links", "timeline" },
    hints = {
        "Replace the two copies with one `cudaMemcpyPeer`, and check. How much did that gain?",
        "Ask `cudaDeviceCanAccessPeer`. If the answer is yes, make `from_gpu` current and enable its "
            .. "access to `to_gpu`. Then copy, whatever the answer was.",
        {
            when = "staged",
            "`cudaMemcpyPeer` takes the direct route only if it has been opened. Otherwise it goes "
                .. "through the host, and does not tell you.",
            "`cudaDeviceEnablePeerAccess(peer, 0)` opens a route from the *current* device. Which one is that?",
        },
        {
            when = { "exited", "invalid-call" },
            "Enabling access fails if the hardware has none, or if `peer` is the current device. Ask "
                .. "`cudaDeviceCanAccessPeer` first, and call `cudaSetDevice`.",
        },
        { when = "wrong-device", "The destination comes first, and each pointer is followed by its own GPU." },
        { when = { "unwritten", "wrong-output" }, "The copy counts bytes, and is needed with or without peer access." },
        { when = "leak", "The host's buffer is no longer needed. Remove its allocation too." },
    },
}
