local FIELDS, Z, VZ = 8, 2, 5
local GRAVITY, DT = 10, 0.125

local function after_falling(particles, steps)
    local n = particles.rows
    local z, vz = particles:slice(0, Z, n, 1), particles:slice(0, VZ, n, 1)
    z = z + vz * (steps * DT) - GRAVITY * DT * DT * steps * (steps + 1) / 2
    vz = vz - GRAVITY * DT * steps
    return particles:copy():paste(z, 0, Z):paste(vz, 0, VZ)
end

return lab {
    kernel = {
        "pack(const float *records, float *store, int n)",
        "fall(float *store, float dt, int n)",
        "unpack(const float *store, float *records, int n)",
    },
    points = 10,
    cases = { { n = 1, steps = 1 }, { n = 100, steps = 0 }, { n = 777, steps = 3 }, { n = 2048, steps = 2 } },

    run = function(case)
        local n, blocks = case.n, ceil_div(case.n, 256)
        local before, after = random("f32", { n, FIELDS }), output("f32", { n, FIELDS })
        local store = scratch("f32", round_up(n, 32) * FIELDS)
        launch { kernel = "pack", grid = blocks, block = 256, args = { before, store, n } }
        for _ = 1, case.steps do
            launch { kernel = "fall", grid = blocks, block = 256, args = { store, DT, n } }
        end
        launch { kernel = "unpack", grid = blocks, block = 256, args = { store, after, n } }
        expect(after, after_falling(before, case.steps), { terms = 2 * case.steps + 1 })
    end,

    budgets = {
        {
            name = "A step moves only what it uses",
            id = "wasted-sectors",
            points = 10,
            measure = function(run, case) return run.launches[2].global_bytes / case.n end,
            unit = "bytes moved by fall for each particle",
            at_most = 20,
            advice = "It reads and writes two floats, which is 16 bytes.",
        },
    },

    speed = {
        {
            name = "Beats the starter",
            points = 3,
            case = { n = 1 << 21, steps = 20 },
            baseline = "starter.cu",
            baseline_name = "the starter",
            at_least = 2,
            modelled = true,
        },
    },

    pictures = { "sectors" },
    hints = {
        "All three kernels find a value through `slot`, so that is the only function to change.",
        "The lanes of a warp ask for the same `field` of consecutive particles. "
            .. "Those slots should be consecutive.",
        "Give each field an array of `n` floats, one after another: `field * n + i`.",
        {
            when = { "race", "wrong-output", "uninitialized" },
            "Two values share a slot. How much room does one field need for all the particles?",
        },
        { when = "out-of-bounds", "`store` has room for eight arrays of `n` floats. What is your largest slot?" },
        {
            when = { "wasted-sectors", "slow" },
            "Work out `slot(0, Z, n)` and `slot(1, Z, n)`. How far apart are neighbouring lanes?",
        },
    },
}
