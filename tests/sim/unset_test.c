/* Local variables that are used before they are set: see unset.cu. */
#include "engine/base/text.h"
#include "engine/compile/compile.h"
#include "tests/support/simulate.h"
#include "tests/support/test.h"

static char *source;
static Program *program;

static Simulated *run(const char *kernel)
{
    return simulate_program(&(Simulation){.kernel = kernel, .blocks = 2}, program);
}

TEST(each_use_is_named_at_its_line)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    int tried = 0;
    for (int i = 0; lines[i]; i++) {
        g_auto(GStrv) mark = g_regex_split_simple(" // (\\w+): (\\S+)$", lines[i], 0, 0);
        if (g_strv_length(mark) < 3)
            continue;
        g_autoptr(Simulated) outcome = run(mark[1]);
        g_autofree char *place = g_strdup_printf("error uninitialized %d: ", i + 1);
        g_autofree char *name = g_strdup_printf("used %s, which", mark[2]);
        assert_contains(outcome->summary, place);
        assert_contains(outcome->summary, name);
        tried++;
    }
    assert_int_equal(tried, 18);
}

TEST(what_is_only_copied_or_dropped_is_no_mistake)
{
    int tried = 0;
    for (int i = 0; i < program->kernel_count; i++) {
        if (!g_str_has_prefix(program->kernels[i].name, "right_"))
            continue;
        g_autoptr(Simulated) outcome = run(program->kernels[i].name);
        assert_string_equal(outcome->summary, "");
        tried++;
    }
    assert_int_equal(tried, 10);
}

TEST(the_finding_follows_the_value)
{
    g_autoptr(Simulated) sum = run("only_in_last_block");
    assert_contains(sum->summary, "thread 28 of block 1 used value, which was declared on line 20 "
                                  "and has not been set. It reaches fresh[60] on line 23.");
    g_autoptr(Simulated) call = run("through_call");
    assert_contains(call->summary, "This was called from line 89.");
}

TEST(the_search_leaves_no_trace)
{
    g_autoptr(Simulated) outcome = run("right_once");
    assert_int_equal(outcome->data[100], 100 + 64);
}

TEST(a_long_loop_is_followed_to_its_store)
{
    SIMULATE(.body = "float sum; for (int j = 0; j < data[999] * 3; j++) sum += j; fresh[i] = sum;",
             .threads = 256);
    assert_contains(outcome->summary, "used sum");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_use_is_named_at_its_line),
        cmocka_unit_test(what_is_only_copied_or_dropped_is_no_mistake),
        cmocka_unit_test(the_finding_follows_the_value),
        cmocka_unit_test(the_search_leaves_no_trace),
        cmocka_unit_test(a_long_loop_is_followed_to_its_store),
    };
    source = text_read(SOURCE_DIR "/tests/sim/unset.cu", NULL);
    program = compile_kernels(&(CompileRequest){.text = source, .trusted = true}, NULL, NULL);
    int failures = program ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    program_free(program);
    g_free(source);
    return failures;
}
