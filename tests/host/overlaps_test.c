/* Races between streams are judged byte by byte: see programs/overlaps.cu. */
#include "tests/support/program.h"
#include "tests/support/test.h"

static TestProgram overlaps;

static char *findings_of(const char *scene)
{
    g_auto(HostResult) result = test_program_run(&overlaps, (TestRun){.argument = scene});
    assert_true(result.launch_count > 0);
    return test_list_findings(result.findings);
}

TEST(only_a_shared_byte_is_a_race)
{
    static const struct {
        const char *apart, *overlapping, *words;
    } pairs[] = {
        {"interleaved", "stray byte", "may still be writing it, from byte 100003."},
        {"scattered", "scattered, one twice", "may still be writing it, from byte 231204."},
        {"bytes", "same bytes", "may still be writing it, from byte 3000."},
        {"reads the rest", "reads the same", "(in streams[1]) reads array"},
        {"fills the rest", "fills too wide", "may still be writing it, from byte 4."},
        {"registered", "registered, stray byte", "may still be writing it, from byte 16363."},
        {"host writes the rest", "host writes the same", "Host code writes byte 20000 of pinned"},
        {"host reads the rest", "host reads the same", "Host code reads byte 280 of managed"},
        {"resets a neighbour", "resets the counter", "error race: draw_ticket"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *none = findings_of(pairs[i].apart);
        g_autofree char *found = findings_of(pairs[i].overlapping);
        assert_string_equal(none, "");
        assert_contains(found, pairs[i].words);
    }
}

static double kernel_seconds(double scale)
{
    g_auto(HostResult) result =
        test_program_run(&overlaps, (TestRun){.argument = "resets a neighbour", .scale = scale});
    const GArray *activities = result.timeline->activities;
    const Activity *kernel = &g_array_index(activities, Activity, activities->len - 1);
    assert_int_equal(kernel->kind, ACTIVITY_KERNEL);
    return kernel->end - kernel->start;
}

/* One warp's time is all latency, which a formula for a full GPU leaves out. */
TEST(a_larger_scale_never_makes_a_kernel_faster)
{
    const double rounding = 1e-12;
    double own = kernel_seconds(1), last = own;
    assert_true(kernel_seconds(1.001) < 1.002 * own);
    for (uint64_t scale = 2; scale < 1 << 24; scale *= 8) {
        double seconds = kernel_seconds((double)scale);
        assert_true(seconds >= last - rounding);
        last = seconds;
    }
    assert_true(last > 100 * own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_shared_byte_is_a_race),
        cmocka_unit_test(a_larger_scale_never_makes_a_kernel_faster),
    };
    overlaps = test_program_build("tests/host/programs/overlaps.cu", "h100");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    test_program_clear(&overlaps);
    return failures;
}
