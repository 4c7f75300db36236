-- What the two reduction labs share.
local sums = {}

sums.kernel = "sum(const float *x, float *total, int n)"
sums.cases = { { n = 1 }, { n = 33 }, { n = 1024 }, { n = 5003 }, { n = 16384 } }

--- A `run` with blocks of `threads`, each of which covers `elements`. Small cases hold
--- multiples of `step`, a power of two that is 1 by default.
function sums.run(threads, elements, step)
    return function(case)
        -- Whole numbers add up exactly in any order, as long as the sums stay below 2^24.
        local lowest = case.n < 1 << 20 and 1 or -8
        local x = random("i8", case.n, lowest, 8):to("f32")
        if step and lowest > 0 then
            x = x * step
        end
        local total, blocks = inout(zeros("f32", 1)), ceil_div(case.n, elements)
        launch { grid = blocks, block = threads, args = { x, total, case.n } }
        expect(total, x:sum(), { exact = true })
        return { blocks = blocks }
    end
end

--- A budget on a counter's average over the blocks. Its diagnosis is the counter's name.
function sums.per_block(name, counter, unit, at_most, points)
    return {
        name = name, id = counter, blame = counter, unit = unit .. " a block", at_most = at_most,
        measure = function(run) return run[counter] / run.blocks end, points = points,
    }
end

function sums.one_atomic(points)
    return sums.per_block("One atomic a block", "global_atomics", "global atomics", 1, points)
end

sums.in_parallel = {
    name = "The lanes share the work", measure = "lane_efficiency", at_least = 0.5, points = 2,
}
sums.in_parallel_hint = {
    when = "lane_efficiency",
    "One thread that loops over the block's values leaves the other 1,023 idle. Add them in pairs.",
}

function sums.faster_than_starter(factor)
    return {
        name = "Outruns the starter", case = { n = 1 << 23 },
        baseline = "starter.cu", baseline_name = "the starter", at_least = factor,
    }
end

return sums
