/* Endless loops and long honest work are told apart by counting. tests/bench/endless.sh times it.
 */
#include "engine/base/error.h"
#include "tests/support/lab.h"
#include "tests/support/test.h"

#define LAB(shape, more)                                                                        \
    "return lab { kernel = 'k(int *y, int n)', cases = { { n = 256 } }, run = function(case)\n" \
    "local y = output('i32', case.n * case.n); launch { " shape ", args = { y, case.n } }\n"    \
    "expect(y[0], 1000) end, " more " }"
#define ONE_BLOCK LAB("grid = 1, block = 256", "")
#define KERNEL(body) "__global__ void k(int *y, int n) { int t = threadIdx.x;\n" body "\n}\n"

/* Every point is inside the set, so each takes all 1,000 iterations. */
#define MANDELBROT(index)                                                                 \
    KERNEL("for (int p = t; p < n * n; p += blockDim.x) {\n"                              \
           "float a = 0, b = 0, re = 1e-4f * (p % n), im = 1e-4f * (p / n); int i = 0;\n" \
           "for (; i < 1000 && a * a + b * b <= 4; i++) {\n"                              \
           "float next = a * a - b * b + re; b = 2 * a * b + im; a = next; }\n"           \
           "y[" index "] = i; }")

/* Its work is `rounds` times 100, without a touch of new memory. */
#define POLISHES(rounds) KERNEL("for (int i = 0; i < " rounds "; i++) atomicExch(&y[t], 1000);")

static char *ends(const char *script, const char *source, const char *solution, int threads,
                  int exit_status, const char *words)
{
    const char *files[] = {solution ? "solution.cu" : NULL, solution, NULL};
    g_autoptr(Report) report =
        grade_texts(script, source, (GradeRequest){.threads = threads}, files);
    char *text = report_as_text(report);
    assert_contains(text, words);
    assert_int_equal(report->exit_status, exit_status);
    return text;
}

TEST(long_work_that_gets_somewhere_is_not_endless)
{
    skip_long_run_if_sanitized();
    g_free(ends(ONE_BLOCK, MANDELBROT("p"), NULL, 1, 0, "Passed"));
    g_free(ends(ONE_BLOCK, MANDELBROT("n * n - 1 - p"), NULL, 1, 0, "Passed"));
    /* Without progress, this much would be called endless. */
    g_free(ends(LAB("grid = 1, block = 32", ""),
                KERNEL("for (int p = t; p < n * n; p += 32) for (int i = 0; i < 400; i++) "
                       "atomicExch(&y[p], 1000);"),
                NULL, 1, 0, "Passed"));
}

TEST(a_loop_that_goes_round_its_array_is_endless_on_any_number_of_threads)
{
    skip_long_run_if_sanitized();
    const char *lab = LAB("grid = 4, block = 32", "");
    const char *source =
        KERNEL("for (int p = t;; p = (p + 32) % 4096) y[blockIdx.x * 4096 + p] = p;");
    g_autofree char *alone =
        ends(lab, source, NULL, 1, ERROR_LEARNER, "had long stopped reaching new memory");
    g_autofree char *together = ends(lab, source, NULL, 3, ERROR_LEARNER, "timeout");
    assert_string_equal(alone, together);
}

TEST(an_endless_loop_ends_the_grading_even_if_it_races_first)
{
    const char *lab = LAB("grid = 1, block = 64", "cases = { { n = 8 }, { n = 9 } }");
    g_free(ends(lab, KERNEL("for (;;) { y[0] = t; __syncthreads(); }"), NULL, 1, ERROR_LEARNER,
                "n = 8: race\n  - n = 9: not run"));
}

TEST(costly_instructions_reach_the_limit_sooner)
{
    const char *products = "#include <mma.h>\nusing namespace nvcuda::wmma;\n" KERNEL(
        "fragment<matrix_a, 16, 16, 16, half, row_major> a; fragment<matrix_b, 16, 16, 16, half, "
        "row_major> b;\n"
        "fragment<accumulator, 16, 16, 16, float> c; fill_fragment(a, 1); fill_fragment(b, 1); "
        "fill_fragment(c, 0);\n"
        "while (c.x[0] >= 0) mma_sync(c, a, b, c);\ny[t] = c.x[1];");
    g_autofree char *text = ends(ONE_BLOCK, products, NULL, 1, ERROR_LEARNER, "timeout");
    /* Under a million, where plain instructions would go on for tens of millions. */
    assert_true(g_regex_match_simple("after \\d{1,6} instructions", text, 0, 0));
}

TEST(a_solution_that_works_long_in_one_place_raises_the_limit)
{
    skip_long_run_if_sanitized();
    const char *lab = LAB("grid = 1, block = 32", "");
    g_free(ends(lab, POLISHES("800000"), POLISHES("1000"), 1, ERROR_LEARNER, "timeout"));
    g_free(ends(lab, POLISHES("800000"), POLISHES("300000"), 1, 0, "Passed"));
}

TEST(a_labs_own_limit_counts_every_instruction)
{
    g_free(ends(LAB("grid = 1, block = 256", "limits = { block_instructions = 100000 }"),
                MANDELBROT("p"), NULL, 1, ERROR_LEARNER,
                "reached the limit of 100000 instructions"));
}

TEST(a_program_labs_limit_on_calls_grows_with_the_case)
{
    const char *lab = "return lab { program = 'f(const int *x, int n)', limits = { calls = 100 }, "
                      "cases = { { n = 10 }, { n = 1000 } },\n"
                      "run = function(case) call { args = { zeros('i32', case.n), case.n }, needs "
                      "= 'nothing' }; ensure(true, '') end }";
    g_free(ends(lab, "void f(const int *, int n) { while (n--) cudaDeviceSynchronize(); }", NULL, 1,
                0, "Passed"));
    g_free(ends(lab, "void f(const int *, int) { for (;;) cudaDeviceSynchronize(); }", NULL, 1,
                ERROR_LEARNER, "after 120 CUDA calls"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_work_that_gets_somewhere_is_not_endless),
        cmocka_unit_test(a_loop_that_goes_round_its_array_is_endless_on_any_number_of_threads),
        cmocka_unit_test(an_endless_loop_ends_the_grading_even_if_it_races_first),
        cmocka_unit_test(costly_instructions_reach_the_limit_sooner),
        cmocka_unit_test(a_solution_that_works_long_in_one_place_raises_the_limit),
        cmocka_unit_test(a_labs_own_limit_counts_every_instruction),
        cmocka_unit_test(a_program_labs_limit_on_calls_grows_with_the_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
