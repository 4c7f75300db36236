/* Sweeps: their words, and their table. */
#include "engine/report/sweep.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void refuses(const char *const *words, const char *source, const char *reason)
{
    g_autoptr(GError) error = NULL;
    assert_null(sweep_new(words, LIST("FIXED=1,2"), source, &error));
    assert_contains(error->message, reason);
}

TEST(a_sweep_that_could_not_work_is_refused)
{
    refuses(LIST("N"), "", "such as TILE=8,16,32");
    refuses(LIST("N=1,,2"), "", "such as TILE=8,16,32");
    refuses(LIST("N=1", "N=2"), "", "names N twice");
    refuses(LIST("FIXED=3"), "", "both -D and --sweep");
    refuses(LIST("N=1"), "// 中文\r\n  # define N 4\r\n", "between #ifndef N and #endif");
    refuses(LIST("A=1,2,3,4,5,6,7", "B=1,2,3,4,5,6,7", "C=1,2,3,4,5,6"), "", "at most 256");
}

static void add_measured_run(Sweep *sweep, double seconds, int exit_status)
{
    g_autoptr(Report) report = report_new();
    report->device = g_strdup("gpu:Some card");
    report->exit_status = exit_status;
    report->status = exit_status ? STATUS_FAILED : STATUS_PASSED;
    /* Cold, warm, and not timed. */
    const double times[] = {5 * seconds, seconds, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        Profile *launch = profile_new();
        launch->kernel = g_strdup("work");
        launch->measured_seconds = times[i];
        g_ptr_array_add(report->launches, launch);
    }
    sweep_add_run(sweep, report, false);
}

TEST(only_a_run_that_went_well_can_be_the_fastest)
{
    g_autoptr(Sweep) sweep =
        sweep_new(LIST("N=1,2", "NN=a,b"), NULL, "#ifndef N\n#define N 4\n#endif\n", NULL);
    add_measured_run(sweep, 4e-3, 0);
    add_measured_run(sweep, 1e-3, 7);
    add_measured_run(sweep, 2e-3, 0);
    add_measured_run(sweep, 3e-3, 0);
    g_autoptr(StyledText) rows = styled_new();
    sweep_add_table(sweep, rows, 40);
    g_autofree char *table = styled_to_string(rows);
    assert_contains(table, "measured");
    assert_contains(table, "N  NN  kernels  ratio  findings\n"
                           "1   a    12 ms  2.00×\n"
                           "1   b        -         exit status 7\n"
                           "2   a     6 ms  1.00×\n"
                           "2   b     9 ms  1.50×\n"
                           "Fastest: -DN=2 -DNN=a\n");
    assert_int_equal(sweep_exit_status(sweep), 7);
}

TEST(each_value_reaches_the_compiler)
{
    g_autoptr(Scratch) folder = folder_new();
    g_auto(Outcome) outcome = {0};
    folder_write(
        folder, "p.cu",
        "#if N == 1\n#error too few\n#endif\n#include <cstdio>\n"
        "__global__ void work() {}\n"
        "int main() { work<<<1, N>>>(); cudaDeviceSynchronize(); printf(\"%d\\n\", N); }\n");
    folder_run(folder, &outcome, "warpbook run p.cu --device sim --sweep N=1,64 --report r.json");
    assert_int_equal(outcome.status, 1);
    assert_string_equal(outcome.out, "64\n");
    assert_contains(outcome.err, "too few");
    assert_contains(outcome.err, "Fastest: -DN=64");
    g_autofree char *text = folder_read(folder, "r.json");
    json_auto_t *report = json_loads(text, 0, NULL);
    const char *value, *status;
    assert_int_equal(json_unpack(report, "{s[{} {s{ss} s{ss}}]}", "sweep", "defines", "N", &value,
                                 "report", "status", &status),
                     0);
    assert_string_equal(value, "64");
    assert_string_equal(status, "passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_that_could_not_work_is_refused),
        cmocka_unit_test(only_a_run_that_went_well_can_be_the_fastest),
        cmocka_unit_test(each_value_reaches_the_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
