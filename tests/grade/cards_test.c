/* Speed checks on mock GPUs: the baselines of program labs, and cards other than the lab's own. */
#include "engine/base/error.h"
#include "engine/hardware/card.h"
#include "tests/support/lab.h"
#include "tests/support/mock_gpu.h"
#include "tests/support/test.h"

/* As their drivers describe them. */
#define CARD(card_name, version, sm_count, mhz, gbps)                                             \
    {                                                                                             \
        .name = card_name, .capability = version, .sms = sm_count, .boost_mhz = mhz,              \
        .memory_gbps = gbps, .threads_per_sm = 1024, .blocks_per_sm = 16, .shared_kb_per_sm = 64, \
        .shared_kb_per_block = 64, .l2_mb = 4, .memory_gb = 4                                     \
    }
static const GpuModel h100 = CARD("NVIDIA H100 80GB HBM3", 90, 132, 1980, 3352);
static const GpuModel h100_pcie = CARD("NVIDIA H100 PCIe", 90, 114, 1755, 2039);
static const GpuModel gtx1080 = CARD("NVIDIA GeForce GTX 1080", 61, 20, 1733, 320);
static const GpuModel gtx1650 = CARD("NVIDIA GeForce GTX 1650", 75, 14, 1665, 128);
static const GpuModel rtx2080ti = CARD("NVIDIA GeForce RTX 2080 Ti", 75, 68, 1545, 616);
static const GpuModel rtx5070 = CARD("NVIDIA GeForce RTX 5070", 120, 48, 2512, 672);

static void assert_near(double value, double published)
{
    assert_float_equal(value, published, 0.03 * published);
}

TEST(an_unknown_card_gets_peaks_of_its_own)
{
    PeakRates peak = card_model(&rtx5070).peak;
    assert_near(peak.fp32, 30.9);
    assert_near(peak.fp16, 61.7);
    assert_near(peak.fp4, 494);
    assert_near(card_model(&rtx2080ti).peak.fp16, 53.8);
    assert_near(card_model(&gtx1080).peak.fp32, 8.9);
    assert_near(card_model(&h100_pcie).peak.fp32, 51);
    assert_true(card_model(&h100).peak.fp16 == gpu_model_find("h100")->peak.fp16);

    GpuModel small = card_model(&gtx1650);
    assert_near(small.peak.fp32, 2.98);
    assert_true(small.tensor_cores_per_sm == 0 && small.peak.fp16 == 0 && small.peak.int8 == 0);
    assert_true(card_model(&gtx1080).peak.fp16 == 0 && small.memory_gbps == 128);
}

/* It is as slow as ROUNDS says. */
#define KERNEL(name, rounds)                                                                   \
    "__global__ void " name "(const float *x, float *y, int n) {\n"                            \
    "int i = blockIdx.x * 64 + threadIdx.x; if (i >= n) return; float sum = 0;\n"              \
    "_Pragma(\"unroll 1\") for (int k = 0; k < " #rounds "; k++) sum = sum * 1e-30f + x[i];\n" \
    "y[i] = 2 * sum; }\n"
#define PROGRAM(rounds) \
    KERNEL("k", rounds) \
    "void twice(const float *x, float *y, int n) { k<<<(n + 63) / 64, 64>>>(x, y, n); }\n"
#define LAB(kind, work, speed)                                                                     \
    "return lab { " kind " = 'twice(const float *x, float *y, int n)', cases = { { n = 100 } },\n" \
    "run = function(case) local x, y = random('f32', { 1, case.n }), output('f32', case.n)\n" work \
    "\nexpect(y, x * 2) end, speed = { { name = 's', case = { n = 4096 }, " speed " } } }"
#define KERNEL_LAB(speed)                                                                        \
    LAB("kernel", "launch { grid = ceil_div(case.n, 64), block = 64, args = { x, y, case.n } }", \
        speed)
#define PROGRAM_LAB(speed) \
    LAB("program", "call { args = { on_device(x), on_device(y), case.n } }", speed)

typedef struct {
    const GpuModel *card;
    const char *script, *baseline, *solution;
} Setting;

static double ends(Setting setting, const char *source, int exit_status, const char *words)
{
    Device *gpu = mock_gpu_open(setting.card);
    const char *files[] = {"baseline.cu", setting.baseline, setting.solution ? "solution.cu" : NULL,
                           setting.solution, NULL};
    g_autoptr(Report) report =
        grade_texts(setting.script, source, (GradeRequest){.gpu = gpu}, files);
    gpu->close(gpu);
    g_autofree char *text = report_as_text(report);
    assert_contains(text, words);
    assert_int_equal(report->exit_status, exit_status);
    return report->score;
}

TEST(another_card_is_held_to_what_the_solution_reaches_there)
{
    /* The solution has about twice the baseline's speed. */
    Setting lab = {&h100, KERNEL_LAB("baseline = 'baseline.cu', at_least = 5, zero_at = 1"),
                   KERNEL("twice", 200), KERNEL("twice", 100)};
    ends(lab, lab.solution, ERROR_LEARNER, "at least 5 times needed");
    lab.card = &gtx1650;
    ends(lab, KERNEL("twice", 105), 0,
         "On the NVIDIA GeForce GTX 1650 the lab's solution reaches 19");
    double score = ends(lab, lab.baseline, ERROR_LEARNER, "100% of the speed of baseline.cu");
    assert_true(score > 1 && score < 2);
    lab.card = &h100_pcie;
    ends(lab, lab.solution, 0, "so the limit follows that");
    lab.solution = NULL;
    ends(lab, KERNEL("twice", 100), ERROR_LEARNER, "so the limit stays");
}

TEST(a_limit_is_never_raised)
{
    Setting lab = {&gtx1650, KERNEL_LAB("baseline = 'baseline.cu', at_least = 1.5"),
                   KERNEL("twice", 200), KERNEL("twice", 20)};
    ends(lab, KERNEL("twice", 105), 0, "at least 150% needed");
}

TEST(other_kinds_of_speed_check_follow_the_solution_too)
{
    Setting lab = {&gtx1650, KERNEL_LAB("measure = 'warp_instructions', at_most = 10"), "",
                   KERNEL("twice", 100)};
    ends(lab, KERNEL("twice", 105), 0, "so the limit follows that");
    ends(lab, KERNEL("twice", 200), ERROR_LEARNER, "(measured); at most");
    lab.script = KERNEL_LAB("check = function() return gpu().peak.fp16 > 0 end");
    assert_true(ends(lab, lab.solution, 0, "does not count on this GPU") == 1);
    lab.card = &rtx2080ti;
    assert_true(ends(lab, lab.solution, 0, "Passed") == 2);
}

TEST(a_program_is_timed_against_each_kind_of_baseline)
{
    Setting lab = {&h100, PROGRAM_LAB("baseline = 'baseline.cu', at_least = 1.5"), PROGRAM(200),
                   PROGRAM(100)};
    ends(lab, lab.solution, 0, "of the speed of baseline.cu (measured: ");
    ends(lab, lab.baseline, ERROR_LEARNER, "100% of the speed of baseline.cu");
    lab.script = PROGRAM_LAB("baseline = 'solution.cu', at_least = 0.9");
    ends(lab, lab.solution, 0, "100% of the speed of solution.cu");
    lab.script = PROGRAM_LAB("baseline = 'copy', at_least = 0.9");
    ends(lab, lab.solution, ERROR_LEARNER, "of the speed of a device copy");
    lab.script = PROGRAM_LAB("at_least = 1.5, baseline = function(case, run) call { file = "
                             "'baseline.cu', args = { run.args.x, run.args.y, case.n } } end");
    ends(lab, lab.solution, 0, "of the speed of the baseline");
    /* The mock leaves y poisoned, so this passes only if the learner's output is what is checked.
     */
    lab.script =
        PROGRAM_LAB("at_least = 1e-9, baseline_name = 'cuBLAS', baseline = function(case, run) "
                    "gemm { a = filled('f32', 1, 2), b = run.args.x, c = run.args.y } end");
    ends(lab, lab.solution, 0, "of the speed of cuBLAS");
}

TEST(a_program_gains_nothing_by_sparing_the_gpu)
{
    Setting lab = {&h100,
                   LAB("program", "call { args = { managed(x), managed(y), case.n } }",
                       "baseline = 'copy', at_least = 0.1"),
                   "", NULL};
    ends(lab,
         KERNEL(
             "k",
             1) "void twice(const float *x, float *y, int n) {\nif (n > 100) for (int i = 0; i < "
                "n; i++) y[i] = 2 * x[i]; else k<<<2, 64>>>(x, y, n);\ncudaDeviceSynchronize(); }",
         ERROR_LEARNER, "it did not come from the GPU");
}

TEST(a_broken_baseline_is_the_labs_fault)
{
    Setting lab = {&h100, PROGRAM_LAB("baseline = 'baseline.cu', at_least = 1"), "void other() {}",
                   PROGRAM(100)};
    ends(lab, lab.solution, ERROR_USAGE, "the lab's own baseline.cu must define: void twice(");
    lab.baseline = "void twice(const float *, float *, int) {}";
    ends(lab, lab.solution, ERROR_USAGE, "the lab's baseline fails: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_card_gets_peaks_of_its_own),
        cmocka_unit_test(another_card_is_held_to_what_the_solution_reaches_there),
        cmocka_unit_test(a_limit_is_never_raised),
        cmocka_unit_test(other_kinds_of_speed_check_follow_the_solution_too),
        cmocka_unit_test(a_program_is_timed_against_each_kind_of_baseline),
        cmocka_unit_test(a_program_gains_nothing_by_sparing_the_gpu),
        cmocka_unit_test(a_broken_baseline_is_the_labs_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
