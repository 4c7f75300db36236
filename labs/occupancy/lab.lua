local ENOUGH = 0.9

-- Fails while `resource` is what keeps the SM from filling, so that hints can name it.
local function not_limited_by(resource, id, name, message)
    return {
        name = name,
        id = id,
        check = function(run)
            local first = run.launches[1]
            local limited = first.occupancy < ENOUGH and first.occupancy_limit == resource
            return not limited, limited and message or nil
        end,
    }
end

return lab {
    kernel = "reverse(const float *in, float *out, int n)",
    constants = { BLOCK = { min = 32, max = 256, multiple_of = 32 } },
    points = 10,
    cases = { { n = 1 }, { n = 256 }, { n = 3001 } },

    run = function(case)
        local block = constant("BLOCK")
        local values, out = random("f32", case.n), output("f32", case.n)
        launch { grid = ceil_div(case.n, block), block = block, args = { values, out, case.n } }
        expect(out, values:reverse(), { exact = true })
    end,

    budgets = {
        { name = "The SM is full of warps", points = 10, measure = "occupancy", at_least = ENOUGH },
        not_limited_by("shared memory", "shared-limit", "Shared memory is not the limit",
            "The SM runs out of shared memory first."),
        not_limited_by("blocks", "block-limit", "Block slots are not the limit",
            "The SM runs out of block slots first."),
    },

    speed = {
        {
            name = "Beats the starter",
            points = 3,
            case = { n = 1 << 25 },
            baseline = "starter.cu",
            baseline_name = "the starter",
            at_least = 2.5,
            modelled = true,
        },
    },

    pictures = { "occupancy" },
    hints = {
        "The check names the resource that runs out first. Lift that limit, and check again: "
            .. "another may be waiting behind it.",
        "Size `tile` by `BLOCK`, and make `BLOCK` 128 or 256.",
        { when = "shared-limit", "How many elements of `tile` does a block really use?" },
        {
            when = "block-limit",
            "An H100's SM holds 64 warps, but only 32 blocks. How many warps must a block have?",
        },
        { when = "out-of-bounds", "`tile` needs an element for every thread of the block." },
        { when = "signature", "Keep `BLOCK`: Warpbook reads it to launch the kernel." },
        { when = "slow", "Starting a block takes time too. Try fewer, larger ones." },
    },
}
