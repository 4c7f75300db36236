local TAPS = 32

-- Centred on the present sample, as `stencil` wants, with no weight for the future.
local function weights()
    return generate("f32", { 2 * TAPS - 1, 1 }, function(row)
        return row < TAPS and 1 / (TAPS - row) or 0
    end)
end

return lab {
    kernel = "echo(const float *in, float *out, int samples, int channels)",
    points = 10,
    cases = {
        { samples = 1, channels = 1 },
        { samples = 7, channels = 130 },
        { samples = 75, channels = 160 },
    },

    run = function(case)
        local shape = { case.samples, case.channels }
        local sound, out = random("f32", shape), output("f32", shape)
        local args = { sound, out, case.samples, case.channels }
        launch { grid = ceil_div(case.channels, 128), block = 128, args = args }
        expect(out, sound:stencil(weights()), { terms = TAPS })
    end,

    budgets = {
        { name = "No array in local memory", points = 15, measure = "local_bytes", at_most = 0 },
        { name = "No spills", points = 3, measure = "spill_bytes", at_most = 0 },
        {
            name = "The history stays in registers",
            id = "elsewhere",
            measure = function(run, case)
                local bytes = run.global_bytes + 128 * run.shared_wavefronts
                return bytes / (case.samples * case.channels)
            end,
            unit = "bytes of global and shared memory for each sample",
            blame = "global_load_sectors",
            at_most = 10,
            advice = "A sample needs one load and one store, which is 8 bytes.",
        },
    },

    speed = {
        {
            name = "Beats the starter",
            points = 3,
            case = { samples = 128, channels = 1 << 17 },
            baseline = "starter.cu",
            baseline_name = "the starter",
            at_least = 1.3,
            modelled = true,
        },
    },

    pictures = { "source", "occupancy" },
    hints = {
        "Look at every index into `history`. Which of them can the compiler know?",
        "Instead of moving the *position* of the newest sample, move the *samples*: keep the one "
            .. "from `k` steps ago in `history[k]`.",
        "In each step, copy `history[k - 1]` to `history[k]` for `k` from `TAPS - 1` down to 1, and "
            .. "put the new sample in `history[0]`. Then relax `__launch_bounds__`.",
        {
            when = "local_bytes",
            "An index that depends on `t` needs an address, and registers have none.",
        },
        {
            when = "spill_bytes",
            "How many registers does `__launch_bounds__(128, 16)` leave a thread? "
                .. "How many does the history alone need?",
            "Ask for fewer blocks per SM, or leave out the second number.",
        },
        {
            when = "wrong-output",
            "If you shift the history, start from its old end. Otherwise one sample overwrites all.",
        },
        { when = "elsewhere", "Load each sample once, and keep the last 32 in a local array." },
    },
}
