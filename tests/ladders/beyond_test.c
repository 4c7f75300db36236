/* The steps beyond the labs give right answers on the simulator, and earn no finding. */
#include "engine/grade/grade.h"
#include "engine/report/text.h"
#include "tests/support/test.h"

typedef struct {
    const char *lab; /* in this folder's course: it knows the step's launch */
    const char *file;
} Step;

static Step steps[] = {
    {"transpose-wide-tiles", "transpose/beyond/wide-tiles.cu"},
    {"sum-wide-loads", "shuffle-reduction/beyond/wide-loads.cu"},
    {"fp32-wide-loads", "register-tiling/beyond/1-wide-loads.cu"},
    {"fp32-pipeline", "register-tiling/beyond/2-pipeline.cu"},
    {"fp32-stream-k", "register-tiling/beyond/3-stream-k.cu"},
    {"fp16-producer", "tma-wgmma/beyond/1-producer.cu"},
    {"fp16-persistent", "tma-wgmma/beyond/2-persistent.cu"},
};

TEST(step_passes)
{
    const Step *step = *state;
    g_autoptr(Course) course = course_open(SOURCE_DIR "/tests/ladders", NULL);
    assert_non_null(course);
    g_autofree char *file = g_build_filename(SOURCE_DIR, "labs", step->file, NULL);
    GradeRequest request = {
        .lab = course_find_lab(course, step->lab, NULL), .file = file, .device = "sim"};
    assert_non_null(request.lab);

    g_autoptr(Report) report = grade(&request);
    if (report->status != STATUS_PASSED || report->findings->len > 0) {
        g_autofree char *text = report_to_text(report, 100);
        fail_msg("%s", text);
    }
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(steps)];
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        tests[i] = (struct CMUnitTest){
            .name = steps[i].lab, .test_func = step_passes, .initial_state = &steps[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
