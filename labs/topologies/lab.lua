local programs = require("programs")

local SCALE = 1 << 17

local function eight_gpus(name, interconnect)
    return { name = "8 GPUs " .. name, gpus = 8, shard = 256, interconnect = interconnect }
end

local pcie = eight_gpus("on PCIe", "pcie")
local mesh = eight_gpus("in an NVLink mesh", "mesh")
local nvswitch = eight_gpus("on an NVSwitch", "nvswitch")

local function reaches(case, gbps, points)
    return {
        name = "Bus bandwidth of " .. case.name, id = case.interconnect, case = case, points = points,
        measure = function(run) return 4 * case.shard * (case.gpus - 1) * SCALE / run.seconds / 1e9 end,
        modelled = true, unit = "GB/s", at_least = gbps,
    }
end

return lab {
    program = "all_gather(float **data, int gpus, int shard)",
    model = "a100",
    gpus = 8,
    simulator_only = true,
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        { name = "2 GPUs, shards of 1", gpus = 2, shard = 1, interconnect = "mesh" },
        { name = "5 GPUs, shards of 77", gpus = 5, shard = 77, interconnect = "mesh" },
    },

    run = function(case)
        local whole = random("f32", case.gpus * case.shard, 1, 2)
        local data = programs.on_each(case.gpus, function(gpu)
            local first = gpu * case.shard
            return inout(zeros("f32", whole.size):paste(whole:slice(first, case.shard), first))
        end)
        call {
            args = { data, case.gpus, case.shard },
            interconnect = case.interconnect, scale = SCALE, needs = "copies",
        }
        for _, result in ipairs(data) do
            expect(result, whole, { exact = true })
        end
    end,

    budgets = {
        reaches(pcie, 10, 1),
        reaches(mesh, 180, 4),
        reaches(nvswitch, 130, 1),
        {
            name = "The mesh's links share the load", id = "hot-link", case = mesh, points = 2,
            measure = function(run, case) return run.busiest_link_bytes / (4 * case.shard) end,
            unit = "times a shard over the busiest link", at_most = 1.4,
        },
        programs.direct(mesh),
    },

    pictures = { "links", "timeline" },
    hints = {
        "In the mesh, each GPU has a link of its own to every other. Does a shard need passing on?",
        "Let every GPU send its own shard to each of the others: `send_shard(data, shard, from, from, to, stream)`.",
        "Give each of those copies its own stream, made while `from` is current, and wait once at the end.",
        {
            when = "hot-link",
            "The ring sends seven shards over 8 of the 56 one-way links. What if each link carried one?",
        },
        {
            when = "mesh",
            "A GPU must drive all seven of its links at the same time.",
            "Copies in one stream take turns, even on different links. Each needs its own stream, with "
                .. "no waiting in between.",
        },
        {
            when = { "pcie", "nvswitch" },
            "Here all of a GPU's traffic shares one link each way. Send each shard to each GPU once, and "
                .. "keep every GPU sending and receiving all the time.",
        },
        { when = "staged", "Every pair that copies needs peer access now, not only neighbours in the ring." },
        {
            when = { "race", "wrong-output" },
            "At the start a GPU has only its own shard, so that is the only one that it can send without "
                .. "waiting. It should not send it to itself.",
        },
    },
}
