local function looks_like(got, other)
    return (got - other):abs():max() < 1e-3
end

return lab {
    program = "matmul(const float *a, const float *b, float *c, int m, int n, int k)",
    points = 10,
    limits = { calls = 1000, host_seconds = 1 },
    cases = {
        { m = 8, n = 8, k = 8 },
        { m = 1, n = 7, k = 3 },
        { m = 50, n = 20, k = 31 },
        { m = 33, n = 70, k = 101 },
    },

    run = function(case)
        local m, n, k = case.m, case.n, case.k
        local a, b = random("f32", { m, k }), random("f32", { k, n })
        local c = on_device(output("f32", { m, n }))
        call { args = { on_device(a), on_device(b), c, m, n, k } }

        local want = a:matmul(b)
        if m == n and n == k then
            ensure(not looks_like(c, b:matmul(a)), "c holds B A, not A B.", "reversed")
            ensure(not looks_like(c, want:transpose()), "c holds the transpose of A B.", "transposed")
        end
        expect(c, want, { terms = k })
    end,

    budgets = {
        {
            name = "One call to cuBLAS does it all", id = "extra-work", points = 2,
            check = function(run)
                return run.calls.cublasSgemm == 1 and #run.timeline == 1,
                    ("It took %d cuBLAS routines, %d kernels and %d copies.")
                        :format(run.library_count, run.launch_count, run.copy_count)
            end,
        },
        {
            name = "Releases its handle", id = "leak", pictures = {},
            check = function(run)
                return run.calls.cublasDestroy == run.calls.cublasCreate, "A handle was never destroyed."
            end,
        },
    },

    pictures = { "timeline" },
    hints = {
        "To cuBLAS, your `a` is Aᵀ and your `b` is Bᵀ. You want it to write Cᵀ. Which product of "
            .. "those two is Cᵀ?",
        "Cᵀ = Bᵀ Aᵀ, so `b` is the left factor. The three sizes are the rows of Cᵀ, its columns, and "
            .. "the length of the sums.",
        "The sizes are `n, m, k`. After each pointer comes the length of that array's rows, as you "
            .. "see them: `n` for `b` and `c`, and `k` for `a`.",
        { when = "reversed", "cuBLAS computed Aᵀ Bᵀ, which is (B A)ᵀ. Which order would give (A B)ᵀ?" },
        {
            when = "transposed",
            "`CUBLAS_OP_T` changes how an input is read, but the result is always written by columns. "
                .. "Go back to `CUBLAS_OP_N`, and ask for Cᵀ instead.",
        },
        {
            when = { "out-of-bounds", "invalid-call", "exited", "wrong-output", "unwritten" },
            "The square case tests only the order of `a` and `b`. For the others, write down the "
                .. "shapes of Bᵀ, Aᵀ and Cᵀ, and match them to `rows`, `cols` and `depth`.",
            "The first size is the number of rows of the result as cuBLAS sees it. Each leading "
                .. "dimension is the length of a row as you see it.",
        },
        { when = { "extra-work", "cpu-answer" }, "No data has to move. The arguments of one call are enough." },
        { when = "leak", "`cublasDestroy(handle)` releases what `cublasCreate` made." },
    },
}
