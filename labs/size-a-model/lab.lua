-- The prices and latencies are assumptions of the exercise. The rest is from the table of GPUs.
local function card(id, price)
    local model = gpu_model(id)
    local nvlink = model.nvlink_links * model.nvlink_link_gbps
    return {
        name = model.name, price = price,
        memory = model.memory_gb * 1e9, bandwidth = model.memory_gbps * 1e9, flops = model.peak.fp16 * 1e12,
        link = (nvlink > 0 and nvlink or model.pcie_gbps) * 1e9, link_latency = nvlink > 0 and 3e-6 or 10e-6,
    }
end

local CARDS = { card("l40s", 10), card("a100", 16), card("h100", 27), card("h200", 36), card("b200", 61) }
local COUNTS = { 1, 2, 4, 8 }

-- The fields of the learner's structs, in order.
local JOB = {
    "parameters", "weight_bytes", "layers", "width", "kv_heads", "head_size", "users", "tokens", "tokens_per_second",
}
local CARD = { "memory", "bandwidth", "flops", "link", "link_latency", "price" }
local STEP = { "reading", "arithmetic", "links" }

local function as_structs(list, fields)
    return generate("f64", { #list, #fields }, function(row, col) return list[row + 1][fields[col + 1]] end)
end

local function memory_needed(job)
    return job.parameters * job.weight_bytes + 4 * job.layers * job.kv_heads * job.head_size * job.tokens * job.users
end

local function plan(job, kind, gpus)
    local chunk = 2 * job.users * job.width / gpus
    local result = {
        name = ("%d x %s"):format(gpus, kind.name), price = gpus * kind.price,
        reading = memory_needed(job) / (gpus * kind.bandwidth),
        arithmetic = 2 * job.parameters * job.users / (gpus * kind.flops),
        links = 4 * job.layers * (gpus - 1) * (kind.link_latency + chunk / kind.link),
        full = memory_needed(job) / (gpus * kind.memory),
    }
    result.rate = 1 / (math.max(result.reading, result.arithmetic) + result.links)
    result.works = result.full <= 0.9 and result.rate >= job.tokens_per_second
    return result
end

local function close(got, want)
    return math.abs(got - want) <= 1e-3 * want
end

local function describe(option)
    return option and ("%s (price %d, %.0f%% full, %.0f tokens a second)")
        :format(option.name, option.price, 100 * option.full, option.rate) or "nothing"
end

local function check_steps(plans, steps)
    for col, part in ipairs(STEP) do
        for row, option in ipairs(plans) do
            local got = steps:get(row - 1, col - 1)
            ensure(close(got, option[part]), ("On %s, step.%s is %.4g ms, but should be %.4g ms.")
                :format(option.name, part, 1e3 * got, 1e3 * option[part]), part)
        end
    end
end

local function job(name, model, fields)
    fields.name = name
    for field, value in pairs(model) do
        fields[field] = value
    end
    return fields
end

local SMALL = { parameters = 8e9, layers = 32, width = 4096, kv_heads = 8, head_size = 128 }
local MEDIUM = { parameters = 70e9, layers = 80, width = 8192, kv_heads = 8, head_size = 128 }
local LARGE = { parameters = 405e9, layers = 126, width = 16384, kv_heads = 8, head_size = 128 }

return lab {
    program = "size_model(const Job *job, const Card *cards, int card_count, double *bytes, Step *steps, int *best)",
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        job("8 billion weights for a small team", SMALL,
            { weight_bytes = 2, users = 8, tokens = 4096, tokens_per_second = 20 }),
        job("The same for one impatient user", SMALL,
            { weight_bytes = 2, users = 1, tokens = 4096, tokens_per_second = 240 }),
        job("The same for a crowd with short questions", SMALL,
            { weight_bytes = 1, users = 1024, tokens = 128, tokens_per_second = 50 }),
        job("70 billion weights and long documents", MEDIUM,
            { weight_bytes = 1, users = 12, tokens = 20480, tokens_per_second = 15 }),
        job("405 billion weights", LARGE,
            { weight_bytes = 2, users = 16, tokens = 8192, tokens_per_second = 20 }),
    },

    run = function(case)
        local plans, numbered, cheapest = {}, {}, nil
        for index, kind in ipairs(CARDS) do
            for _, gpus in ipairs(COUNTS) do
                local option = plan(case, kind, gpus)
                plans[#plans + 1], numbered[10 * (index - 1) + gpus] = option, option
                if option.works and (not cheapest or option.price < cheapest.price) then
                    cheapest = option
                end
            end
        end

        local bytes, steps, best = output("f64", 1), output("f64", { #plans, #STEP }), output("i32", 2)
        call {
            args = { as_structs({ case }, JOB), as_structs(CARDS, CARD), #CARDS, bytes, steps, best },
            needs = "nothing",
        }
        ensure(close(bytes[0], memory_needed(case)), ("memory_needed gives %.4g GB, but should give %.4g GB.")
            :format(bytes[0] / 1e9, memory_needed(case) / 1e9), "memory")
        check_steps(plans, steps)
        local chosen = numbered[10 * best[0] + best[1]]
        ensure(chosen == cheapest, ("For %d tokens a second it chose %s, but the best is %s.")
            :format(case.tokens_per_second, describe(chosen), describe(cheapest)), "choice")
    end,

    hints = {
        "Take the three functions in order. Each check tells you the first figure that is wrong.",
        "Carry the units through each formula. Bytes divided by bytes a second are seconds.",
        {
            when = "memory",
            "Each layer keeps a key and a value for every token of every conversation.",
            "One token takes `2 * layers * kv_heads * head_size` numbers of 2 bytes, whatever the weights' format.",
        },
        { when = "reading", "A step reads all of `memory_needed`, and every GPU reads its share at the same time." },
        { when = "arithmetic", "Each user costs a multiplication and an addition for each weight, shared out." },
        {
            when = "links",
            "Begin with one step of a ring: its latency, and one chunk of the buffer over the link. How "
                .. "many steps make an all-reduce, and how many all-reduces a token?",
            "A chunk is `users * width * 2 / gpus` bytes. There are `2 * (gpus - 1)` steps in each of "
                .. "`2 * layers` all-reduces.",
        },
        {
            when = "choice",
            "A plan must pass both tests: at most 90% full, and a step short enough for the rate.",
            "A step takes `fmax(reading, arithmetic) + links`, and gives each user one token.",
        },
    },
}
