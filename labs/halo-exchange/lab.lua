local programs = require("programs")

local GPUS = 2
local NEIGHBOURS = array("f32", { { 0, 0.25, 0 }, { 0.25, 0, 0.25 }, { 0, 0.25, 0 } })

local timed = {
    name = "4 slabs of 128 x 64, 4 steps",
    gpus = 4, rows = 128, cols = 64, steps = 4, model = "h100",
}

-- Polling counts as waiting.
local function host_waits(run)
    local calls = run.calls
    return calls.cudaDeviceSynchronize + calls.cudaStreamSynchronize + calls.cudaEventSynchronize
        + calls.cudaStreamQuery + calls.cudaEventQuery
end

return lab {
    program = "diffuse(float **slabs, float **spare, int gpus, int rows, int cols, int steps)",
    gpus = GPUS,
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        { name = "2 slabs of 3 x 5, 2 steps", rows = 3, cols = 5, steps = 2 },
        { name = "3 slabs of 7 x 70, 6 steps", gpus = 3, rows = 7, cols = 70, steps = 6 },
        timed,
    },

    run = function(case)
        local gpus, rows, cols = case.gpus or GPUS, case.rows, case.cols
        local plate = random("f32", { gpus * rows, cols }, 0, 100)
        local bordered = zeros("f32", { gpus * rows + 2, cols }):paste(plate, 1, 0)
        local function slab(gpu)
            return inout(bordered:slice(gpu * rows, 0, rows + 2, cols))
        end
        local slabs, spare = programs.on_each(gpus, slab), programs.on_each(gpus, slab)
        call { args = { slabs, spare, gpus, rows, cols, case.steps }, interconnect = "pcie", scale = 1 << 18 }

        for _ = 1, case.steps do
            plate = plate:stencil(NEIGHBOURS)
        end
        for gpu = 0, gpus - 1 do
            expect(slabs[gpu + 1]:slice(1, 0, rows, cols), plate:slice(gpu * rows, 0, rows, cols),
                { terms = 4 * case.steps, name = ("own rows of slabs[%d]"):format(gpu) })
        end
    end,

    budgets = {
        {
            name = "The copies hide behind the interior", id = "exposed", points = 4,
            measure = programs.percent_computing, modelled = true,
            unit = "percent of the time spent computing", at_least = 85,
        },
        {
            name = "The host waits only at the end", id = "host-waits", points = 3,
            measure = host_waits, unit = "waits", at_most = 2 * timed.gpus,
        },
        {
            name = "Each cell is updated once a step", id = "extra-work",
            measure = function(run, case)
                return 32 * run.global_store_sectors / (4 * case.gpus * case.rows * case.cols * case.steps)
            end,
            unit = "for each cell and step", at_least = 0.99, at_most = 1.1,
        },
        programs.direct(),
    },

    pictures = { "timeline", "links" },
    hints = {
        "Do the two parts one at a time, and keep `wait_for_all` until the copies are hidden.",
        "In `edge_stream`, update row 1, update row `p.rows`, and send. Then update rows 2 to "
            .. "`p.rows - 1` in `interior_stream`.",
        "For part 2, record `edges_sent[gpu]` after the copies and `interior_done[gpu]` after the "
            .. "interior. Then, in a second loop over the GPUs, make the streams wait.",
        {
            when = "exposed",
            "The copies need only rows 1 and `p.rows`. Update those first, and put the other rows in "
                .. "the other stream.",
            "Queue the edges before the interior, or they wait for its SMs. And the interior must not "
                .. "wait for the copies of its own step.",
        },
        {
            when = "host-waits",
            "Replace `wait_for_all` in `one_step`. For each stream, ask which rows its next step reads, "
                .. "and which stream wrote them.",
            "`edge_stream[gpu]` needs its own interior, and the edges sent by both neighbours. "
                .. "`interior_stream[gpu]` needs its own GPU's edges.",
        },
        {
            when = "race",
            "The finding names two streams; odd numbers are edge streams. If they are on different GPUs, "
                .. "one is not waiting for its neighbour's `edges_sent`. If they are on one GPU, they "
                .. "are not waiting for each other.",
            "A wait refers to the event's latest record. Record on every GPU before you wait on any.",
        },
        { when = "wrong-device", "`update` and `cudaEventRecord` need their own GPU to be current." },
        {
            when = { "wrong-output", "extra-work", "out-of-bounds" },
            "Rows 1 to `p.rows` each need one update a step. `update` includes both `first` and `last`.",
        },
        { when = "staged", "Keep `open_routes`, and send with `send_edges`." },
    },
}
