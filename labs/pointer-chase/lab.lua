local LINK_INTS, STEPS = 32, 500

-- One link in each 128-byte line, in a random order.
local function chain(links)
    local order = cycle(links)
    local column = (order * LINK_INTS):to("i32"):reshape({ links, 1 })
    local at = 0
    for _ = 1, STEPS do
        at = order[at]
    end
    return zeros("i32", { links, LINK_INTS }):paste(column, 0, 0), at * LINK_INTS
end

local function latency(name, id, case, at_least, at_most)
    return {
        name = name,
        id = id,
        case = case,
        measure = function(run) return run.cycles end,
        unit = "cycles a load",
        at_least = at_least,
        at_most = at_most,
    }
end

-- The simulator stands in for a T4, whose L2 of 4 MB is quick to outgrow.
local function modelled(name, id, kib, at_least, at_most)
    local budget = latency(name, id, { kib = kib, model = "t4" }, at_least, at_most)
    budget.modelled, budget.points = true, 2
    return budget
end

return lab {
    kernel = "chase(const int *next, int links, int steps, int *end, float *cycles)",
    points = 10,
    cases = { { kib = 1 }, { kib = 37 } },

    run = function(case)
        local links = case.kib * 1024 // (4 * LINK_INTS)
        local table_of_links, last = chain(links)
        local stop, cycles = output("i32", 1), output("f32", 1)
        launch { grid = 1, block = 1, args = { table_of_links, links, STEPS, stop, cycles } }
        expect(stop, last, { name = "*end" })
        ensure(cycles[0] > 0, "*cycles must be the time of one load, which is more than zero.", "no-time")
        return { cycles = cycles[0] }
    end,

    budgets = {
        modelled("A chain of 16 KiB stays in L1", "l1", 16, 15, 90),
        modelled("A chain of 1 MiB stays in L2", "l2", 1024, 150, 380),
        modelled("A chain of 6 MiB comes from DRAM", "dram", 6144, 400, 1000),
    },

    -- Wide enough for any GPU. The figures themselves are the lesson.
    speed = {
        latency("This GPU's L1", "l1", { kib = 16 }, 10, 120),
        latency("This GPU's L2", "l2", { kib = 1024 }, 120, 600),
        latency("This GPU's DRAM", "dram", { kib = 192 * 1024 }, 250, 3000),
    },

    pictures = { "ptx" },
    hints = {
        "One step is `at = next[at]`. Each load needs the one before, so they cannot overlap.",
        "Walk `links` steps to fill the caches, which brings you back to 0. Then read `clock64()`, "
            .. "walk `steps` more, and read it again.",
        "Store `at` in `*end`, and the difference of the clocks, divided by `steps`, in `*cycles`.",
        {
            when = { "l1", "l2" },
            "Too slow? The first visit to a link always misses. Only the steps *after* a whole lap "
                .. "may be inside the clock, and `*cycles` is the time of *one* of them.",
            "Does the timed walk start from the `at` that the first lap gave? If that value is not "
                .. "used, the compiler removes the lap.",
        },
        { when = { "dram", "no-time" }, "The clock must be read before the first timed step and after the last." },
        { when = { "wrong-output", "unwritten" }, "`*end` is where you are after `steps` steps from index 0." },
        { when = "out-of-bounds", "The values in `next` are already indices into `next`. Use them as they are." },
    },
}
