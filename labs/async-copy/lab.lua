local modelled = require("modelled")
local products = require("products")

return lab {
    kernel = "matmul(const half *a, const half *bt, float *c, int m, int n, int k)",
    capability = "8.0",
    points = 10,
    cases = {
        { m = 128, n = 128, k = 32 }, { m = 256, n = 256, k = 64 }, { m = 128, n = 128, k = 288 },
    },
    run = products.run_fp16(128, 128),

    budgets = {
        { name = "Copies bypass the registers", id = "copies", points = 2,
          measure = "async_copy_bytes",
          at_least = function(case) return 2 * (case.m + case.n) * case.k end },
        { name = "Multiplies while copies are in flight", id = "overlap", points = 4, at_least = 60,
          unit = "per cent of the product", blame = "tensor_flops",
          measure = function(run, case)
              return 100 * run.tensor_overlapped_flops / products.flops(case)
          end },
    },
    speed = { modelled(products.beats_starter(1.05), 4) },

    pictures = { "source" },
    hints = {
        "First make `load_tile` use `copy_async`, and wait for the copies before the first "
            .. "barrier.",
        "Then declare two of each tile. Start filling pair 0 before the loop, and swap at each "
            .. "step.",
        "Each step is: wait, barrier, start the next tiles if there are any, multiply these.",
        { when = "copies",
          "`copy_async` moves the same 16 bytes as the assignment in `load_tile`." },
        { when = "overlap",
          "A copy that you wait for at once hides nothing. Start the *next* tiles, into a "
              .. "second pair, before you multiply." },
        { when = { "missing-wait", "uninitialized" },
          "A barrier does not wait for copies, and a thread's wait covers only its own. You "
              .. "need both. In which order?" },
        { when = "race",
          "The barrier must follow the wait, and come before the copies that overwrite the "
              .. "other pair." },
        { when = "out-of-bounds", "In the last step there is no next tile to fetch." },
    },
}
