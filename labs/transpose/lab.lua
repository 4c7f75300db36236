return lab {
    kernel = "transpose(const float *in, float *out, int rows, int cols)",
    points = 10,
    cases = {
        { rows = 1, cols = 1 }, { rows = 5, cols = 70 }, { rows = 100, cols = 37 },
        { rows = 96, cols = 160 },
    },

    run = function(case)
        local input = random("f32", { case.rows, case.cols })
        local out = output("f32", { case.cols, case.rows })
        launch {
            grid = { ceil_div(case.cols, 32), ceil_div(case.rows, 32) }, block = { 32, 8 },
            args = { input, out, case.rows, case.cols },
        }
        expect(out, input:transpose(), { exact = true })
    end,

    budgets = {
        { name = "Loads are coalesced", measure = "load_sector_ratio", at_most = 1.1 },
        { name = "Stores are coalesced", measure = "store_sector_ratio", at_most = 1.1,
          points = 10 },
        { name = "No bank conflicts", measure = "bank_conflict_ratio", at_most = 1.1, points = 3 },
        { name = "The lanes share the work", measure = "lane_efficiency", at_least = 0.5, points = 2 },
    },
    speed = {
        { name = "Keeps up with a copy", case = { rows = 8192, cols = 4096 }, baseline = "copy",
          at_least = 0.7, modelled = true, points = 2 },
    },

    pictures = { "sectors", "banks", "lanes" },
    hints = {
        "Use two loops: the first fills a `__shared__` tile from `in`, and the second empties it "
            .. "into `out`. In both, `x` must run along a row of the global array.",
        "The tile whose corner is `(top, left)` in `in` has its corner at `(left, top)` in `out`.",
        "Store `tile[y][x]`. After a barrier, write `tile[x][y]` to row `left + y` and column "
            .. "`top + x` of `out`.",
        { when = { "store_sector_ratio", "load_sector_ratio" },
          "Which index changes from one lane to the next? If it is multiplied by `rows` or "
              .. "`cols`, every lane has a sector to itself.",
          "Swapping `x` and `y` in global memory only moves the stride. Swap them in a shared "
              .. "tile." },
        { when = "bank_conflict_ratio",
          "One loop walks down a column of the tile. Which banks hold words 0, 32, 64, ...?",
          "Make the tile's rows one float longer, and each starts in the next bank." },
        { when = { "race", "uninitialized" },
          "In the second loop a thread reads what another warp stored. What makes it wait?" },
        { when = { "out-of-bounds", "unwritten" },
          "`out` has `cols` rows of `rows` elements, so the second loop needs a guard of its "
              .. "own." },
        { when = "lane_efficiency", "A lane by itself cannot coalesce. Give every thread four elements." },
        { when = "slow", "Compare the counts of sectors and wavefronts with their ideal values." },
    },
}
