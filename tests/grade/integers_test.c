/* 64-bit integers stay exact wherever a script passes, stores or compares them. */
#include "engine/base/error.h"
#include "tests/support/lab.h"
#include "tests/support/test.h"

#define PARAMETERS \
    "(long long s, unsigned long long u, int small, long long *x, unsigned long long *y)"
#define KERNEL "__global__ void keep" PARAMETERS "{ *x = s + small; *y = u; }"
#define PROGRAM "void keep" PARAMETERS "{ *x = s + small; *y = u; }"

/* HIGH has its top bit set, so Lua sees a negative number. */
static void lab_ends(bool is_program, const char *body, const char *more, int exit_status,
                     const char *words)
{
    g_autofree char *script = g_strdup_printf(
        "local BIG, HIGH = (1 << 60) + 5, 0x9E3779B97F4A7C15\n"
        "return lab { %s = 'keep" PARAMETERS "', cases = { {} }, run = function()\n"
        "local x, y = output('i64', 1), output('u64', 1)\n"
        "local function keep(s, u, small) %s args = { s, u, small, x, y } } end\n"
        "%s end, %s }",
        is_program ? "program" : "kernel",
        is_program ? "call { needs = 'nothing'," : "launch { grid = 1, block = 1,", body, more);
    g_autoptr(Report) report =
        grade_texts(script, is_program ? PROGRAM : KERNEL, (GradeRequest){0}, NULL);
    g_autofree char *text = report_as_text(report);
    assert_contains(text, words);
    assert_int_equal(report->exit_status, exit_status);
}

static void ends(const char *body, int exit_status, const char *words)
{
    lab_ends(false, body, "", exit_status, words);
}

static void holds(const char *condition)
{
    g_autofree char *body = g_strdup_printf(
        "local a, u = range('i64', 3, BIG), array('u64', { 1, HIGH }); ensure(%s, [=[%s]=])",
        condition, condition);
    ends(body, 0, "Passed");
}

TEST(kernels_and_host_functions_get_every_bit)
{
    for (int is_program = 0; is_program < 2; is_program++) {
        lab_ends(is_program,
                 "keep(BIG, HIGH, -2); ensure(x:view('u32')[0] == 3 and y:view('u32')[0] == "
                 "0x7F4A7C15, 'bits'); expect(x, BIG - 2); expect(y, HIGH)",
                 "", 0, "Passed");
        lab_ends(is_program,
                 "keep(math.mininteger, 2^63, 0); expect(x, math.mininteger); expect(y, 1 << 63)",
                 "", 0, "Passed");
        lab_ends(is_program, "keep(0, 0, BIG)", "", ERROR_USAGE,
                 "argument 3, 1152921504606846981, does not fit \"int small\"");
        lab_ends(is_program, "keep(2^63, 0, 0)", "", ERROR_USAGE, "argument 1,");
        lab_ends(is_program, "keep(0, 0.5, 0)", "", ERROR_USAGE, "argument 2,");
    }
}

TEST(a_difference_of_one_fails_and_is_shown)
{
    const char *words = "is 1152921504606846982; expected 1152921504606846981 exactly.";
    ends("keep(BIG, 0, 1); expect(x, BIG)", ERROR_LEARNER, words);
    ends("keep(BIG, 0, 1); expect(x[0], BIG)", ERROR_LEARNER, words);
    ends("keep(BIG, 0, 1); expect(x, array('u64', { BIG }))", ERROR_LEARNER, words);
    ends("keep(0, HIGH + 1, 0); expect(y, HIGH)", ERROR_LEARNER,
         "is 11400714819323198486; expected 11400714819323198485 exactly.");
    ends("keep(BIG, 0, 1); expect(x, BIG, { abs = 1 })", 0, "Passed");
    ends("x = filled('i64', 1, BIG); keep(BIG, 0, 1)", ERROR_LEARNER,
         "changed from 1152921504606846981 to 1152921504606846982");
    lab_ends(false, "keep(BIG, 0, 1); expect(y, 0); return { top = x[0] }",
             "budgets = { { name = 'b', measure = 'top', at_most = BIG } }", ERROR_LEARNER,
             "just over");
}

TEST(arrays_store_them)
{
    holds("a[2] == BIG + 2 and u[1] == HIGH and a:values()[2] == BIG + 1");
    holds("filled('u64', 2, HIGH)[1] == HIGH and generate('i64', 2, function(i) return -BIG - i "
          "end)[1] == -BIG - 1");
    holds("a:to('u64')[1] == BIG + 1 and a:to('i32')[0] == 5 and zeros('u64', 3):paste(a, 0)[0] == "
          "BIG");
    holds("a:reverse():sort()[1] == BIG + 1 and u:reverse():sort()[1] == HIGH and select(2, "
          "a:keep_largest(1, 3))[0] == BIG + 2");
    holds("tostring(a):find('1152921504606846982', 1, true)");
    holds("random('i64', 99, BIG, BIG + 2):min() == BIG and random('i64', 99, BIG, BIG + 2):max() "
          "== BIG + 2");
    holds("(random('u64', 99, 0, -1) % 2):max() == 1 and random('u64', 99, 0, -1):max() < 0");
    holds("generate('i64', 99, function() return math.random(BIG, BIG + 2) end):max() == BIG + 2");
}

TEST(arrays_compute_with_them)
{
    holds("(a + 1)[0] == BIG + 1 and (a - a[0])[2] == 2 and (-a)[0] == -BIG and (u * HIGH)[1] == "
          "HIGH * HIGH");
    holds("(-a // 2)[0] == -BIG // 2 and (-a % 7)[0] == -BIG % 7 and (range('i32', 2) + BIG)[1] == "
          "BIG + 1");
    holds("a:equal(BIG + 1):sum() == 1 and a:less(BIG + 2):sum() == 2 and u:greater(1)[1] == 1");
    holds("a:sum() == 3 * BIG + 3 and a:cumsum()[1] == 2 * BIG + 1 and u:max() == HIGH and u:min() "
          "== 1");
    holds("concat { a, a }:reshape { 2, 3 }:sum('column')[2] == 2 * BIG + 4 and a:max('row')[0] == "
          "BIG + 2");
    holds("filled('u32', 3 << 20, 0xFFFFFFFF):sum() == (3 << 20) * 0xFFFFFFFF");
    holds("a:map(function(v) return v ~ 1 end)[0] == BIG - 1 and (a / 2).type == 'f64' and (a * "
          "0.5).type == 'f64'");
    ends("local _ = zeros('i64', 1) // 0", ERROR_USAGE, "cannot be divided by zero");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_and_host_functions_get_every_bit),
        cmocka_unit_test(a_difference_of_one_fails_and_is_shown),
        cmocka_unit_test(arrays_store_them),
        cmocka_unit_test(arrays_compute_with_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
