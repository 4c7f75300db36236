/* Explanations of failed cases: tracing through each kind of instruction, shrinking, and secrets.
 */
#include "engine/base/text.h"
#include "engine/report/json.h"
#include "tests/support/lab.h"
#include "tests/support/test.h"

static const WhyElement *first_element(const Report *report)
{
    const Why *why = report_focus(report)->why;
    assert_non_null(why);
    assert_true(why->elements->len > 0);
    return why->elements->pdata[0];
}

TEST(a_value_is_followed_through_each_way_of_moving_it)
{
    static const char script[] =
        "return lab { kernel = 'same(const float *x, float *y, int way, int zero)',\n"
        "cases = { { way = 0 } }, run = function(case)\n"
        "    local x, y = range('f32', 64) + 1, output('f32', 64)\n"
        "    launch { grid = 2, block = 32, args = { x, y, case.way, 0 } }\n"
        "    expect(y, x)\n"
        "end }";
    static const char solution[] = "__global__ void same(const float *x, float *y, int, int) {\n"
                                   "    int i = 32 * blockIdx.x + threadIdx.x; y[i] = x[i]; }";
    static const char *const summaries[] = {
        "Yours read nothing of x; a right answer reads x[0].",
        "Yours read x[31];", /* shared memory */
        "Yours read x[2];",  /* a shuffle */
        "Yours read x[3];",  /* a call */
        "Yours read x[4];",  /* local memory */
        "Yours read x[1];",  /* half of a packed sum */
        "Yours read x[6];",  /* prmt */
        "Yours read x[7];",  /* a shift */
        "Yours read x[0..1];",
        "Yours read x[32];", /* another block's shared memory */
        "Yours read x[10];", /* cp.async */
        "Yours read x[8];",  /* ldmatrix */
        "Yours read x[8];",  /* movmatrix */
        "Yours read x[56];", /* stmatrix */
        "Yours read x[0..31];",
        "gave x[0] a weight of 0.25; a right answer gives it 1.",
        "converts a float to an integer",
    };
    g_autofree char *source = text_read(SOURCE_DIR "/tests/grade/why_ways.cu", NULL);
    for (size_t way = 0; way < G_N_ELEMENTS(summaries); way++) {
        g_autofree char *choice = g_strdup_printf("way=%zu", way);
        g_autoptr(Report) report =
            grade_texts(script, source, (GradeRequest){.only_case = choice, .explains = true},
                        (const char *[]){"solution.cu", solution, NULL});
        const WhyElement *element = first_element(report);
        assert_contains(element->summary, summaries[way]);
        if (way == 1)
            assert_string_equal(((WhyStep *)element->route->pdata[1])->text,
                                "It stores that in square[3][7].");
    }
}

static const char product_script[] =
    "return lab { kernel = 'times(const float *a, const float *b, float *c, int n, int k)',\n"
    "cases = { { n = 6, k = 7 }, { n = 11, k = 12 } }, run = function(case)\n"
    "    local a, b = random('f32', { case.n, case.k }), random('f32', { case.k, case.n })\n"
    "    local c = output('f32', { case.n, case.n })\n"
    "    launch { grid = 1, block = { case.n, case.n }, args = { a, b, c, case.n, case.k } }\n"
    "    expect(c, a:matmul(b), { terms = case.k })\n"
    "end }";

#define PRODUCT(term, condition)                                                      \
    "__global__ void times(const float *a, const float *b, float *c, int n, int k)\n" \
    "{   int y = threadIdx.y, x = threadIdx.x; float sum = 0;\n"                      \
    "    for (int i = 0; i < k; i++) sum += a[y * k + i] * " term ";\n"               \
    "    if (" condition ") c[y * n + x] = sum; }\n"

static const char *const with_solution[] = {
    "solution.cu", "\n\n\n\n\n\n\n\n" PRODUCT("b[i * n + x] /* secret */", "true"), NULL};

static Report *grade_product(const char *source, const char *const *files)
{
    return grade_texts(product_script, source, (GradeRequest){.explains = true}, files);
}

TEST(a_failure_is_shrunk_and_compared_with_the_solution)
{
    g_autoptr(Report) report = grade_product(PRODUCT("b[x * k + i]", "true"), with_solution);
    const Why *why = report_focus(report)->why;
    assert_string_equal(why->smallest.name, "n = 2, k = 2");
    assert_string_equal(why->smallest.options, "--case n=2,k=2 --whole-numbers --seed 0");
    const WhyElement *element = first_element(report);
    assert_string_equal(element->summary,
                        "Yours read row 0 of b; a right answer reads column 0 of b.");
    assert_int_equal(element->store->line, 4);
    assert_contains(((WhyStep *)element->route->pdata[0])->text, "Thread (0, 0) loads b[0][1].");

    g_autoptr(Report) again =
        grade_texts(product_script, PRODUCT("b[x * k + i]", "true"),
                    (GradeRequest){.only_case = "n=2,k=2", .whole_numbers = true}, NULL);
    assert_string_equal(report_focus(again)->message, why->smallest.message);

    g_autofree char *json = report_to_json(report, JSON_COMPLETE);
    assert_lacks(json, "secret");
    assert_lacks(json, "solution");
    g_autoptr(Report) read = report_from_json(json, NULL);
    g_autofree char *json_again = report_to_json(read, JSON_COMPLETE);
    assert_string_equal(json_again, json);
}

TEST(the_right_elements_in_other_pairs_are_told)
{
    g_autoptr(Report) report =
        grade_product(PRODUCT("b[(k - 1 - i) * n + x]", "true"), with_solution);
    assert_contains(first_element(report)->summary,
                    "multiplied a[0][0] by b[3][0]; a right answer multiplies it by b[0][0].");
}

TEST(an_element_that_nobody_stored_names_its_neighbour)
{
    g_autoptr(Report) report = grade_product(PRODUCT("b[i * n + x]", "x < 4"), with_solution);
    assert_string_equal(report_focus(report)->why->smallest.name, "n = 5, k = 1");
    assert_null(first_element(report)->store);
    assert_contains(first_element(report)->summary, "No thread stored c[0][4].");
    assert_contains(first_element(report)->summary, "Thread (3, 0) of block 0 stored c[0][3]");
}

TEST(a_finding_is_shrunk_too)
{
    g_autoptr(Report) report =
        grade_product(PRODUCT("b[i * n + x + (k > 2)]", "true"), with_solution);
    g_autofree char *text = report_as_text(report);
    assert_contains(text, "The smallest case found to fail is n = 1, k = 3:");
    assert_int_equal(report_focus(report)->why->elements->len, 0);
}

TEST(without_a_solution_only_the_learners_side_is_told_at_the_labs_own_sizes)
{
    g_autoptr(Report) report = grade_product(PRODUCT("b[x * k + i]", "true"), NULL);
    const Why *why = report_focus(report)->why;
    assert_false(why->is_compared);
    assert_string_equal(why->traced.name, "n = 6, k = 7");
    assert_contains(first_element(report)->summary,
                    "Yours read row 0 of a and row 0 of b and b[1][0].");
    assert_lacks(first_element(report)->summary, "right answer");
}

TEST(a_size_at_which_the_solution_fails_is_not_used)
{
    const char *const files[] = {"solution.cu", PRODUCT("b[i * n + x]", "n >= 4"), NULL};
    g_autoptr(Report) report = grade_product(PRODUCT("b[x * k + i]", "true"), files);
    assert_string_equal(report_focus(report)->why->smallest.name, "n = 4, k = 2");
}

TEST(hidden_cases_and_class_grading_get_no_explanation)
{
    const char *const files[] = {"solution.cu", with_solution[1], "hidden.lua",
                                 "return { { n = 13, k = 3 } }", NULL};
    g_autoptr(Report) hidden = grade_product(PRODUCT("b[i * n + x]", "n != 13"), files);
    g_autoptr(Report) unasked = grade_texts(product_script, PRODUCT("b[x * k + i]", "true"),
                                            (GradeRequest){0}, with_solution);
    const Report *reports[] = {hidden, unasked};
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        g_autofree char *json = report_to_json(reports[i], JSON_PUBLIC);
        assert_int_equal(reports[i]->status, STATUS_FAILED);
        assert_lacks(json, "\"why\"");
    }
}

TEST(a_programs_copies_are_followed_and_its_host_code_is_not)
{
    static const char script[] = "return lab { program = 'same(const float *x, float *y, int "
                                 "way)', cases = { { way = 0 } },\n"
                                 "run = function(case)\n"
                                 "    local x, y = range('f32', 8) + 1, output('f32', 8)\n"
                                 "    call { args = { x, y, case.way } }\n"
                                 "    expect(y, x)\n"
                                 "end }";
    static const char source[] =
        "__global__ void pass(const float *from, float *to) { to[threadIdx.x] = from[threadIdx.x]; "
        "}\n"
        "void same(const float *x, float *y, int way) {\n"
        "    float *d, own[8]; cudaMalloc(&d, 64); cudaMemset(d, 0, 64);\n"
        "    for (int i = 0; i < 8; i++) own[i] = x[7 - i];\n"
        "    cudaMemcpy(d, way == 0 ? x + 2 : own, 24, cudaMemcpyHostToDevice);\n"
        "    pass<<<1, 8>>>(d, d + 8);\n"
        "    cudaMemcpy(y, d + 8, 32, cudaMemcpyDeviceToHost); cudaFree(d); }\n";
    g_autoptr(Report) copied =
        grade_texts(script, source, (GradeRequest){.only_case = "1", .explains = true}, NULL);
    const WhyElement *element = first_element(copied);
    assert_contains(element->summary, "Yours read x[2].");
    assert_int_equal(element->store->line, 1);
    const WhyStep *step = element->route->pdata[0];
    assert_int_equal(step->line, 5);
    assert_string_equal(step->text, "cudaMemcpy puts that in element 0 of the memory from line 3.");
    g_autoptr(Report) made =
        grade_texts(script, source, (GradeRequest){.only_case = "way=1", .explains = true}, NULL);
    assert_contains(first_element(made)->summary, "came out of your host code");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_followed_through_each_way_of_moving_it),
        cmocka_unit_test(a_failure_is_shrunk_and_compared_with_the_solution),
        cmocka_unit_test(the_right_elements_in_other_pairs_are_told),
        cmocka_unit_test(an_element_that_nobody_stored_names_its_neighbour),
        cmocka_unit_test(a_finding_is_shrunk_too),
        cmocka_unit_test(without_a_solution_only_the_learners_side_is_told_at_the_labs_own_sizes),
        cmocka_unit_test(a_size_at_which_the_solution_fails_is_not_used),
        cmocka_unit_test(hidden_cases_and_class_grading_get_no_explanation),
        cmocka_unit_test(a_programs_copies_are_followed_and_its_host_code_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
