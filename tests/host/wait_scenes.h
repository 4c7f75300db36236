/* The correct scenes of programs/waits.cu, for the simulator and for a real GPU. */
#pragma once

#include "tests/support/program.h"
#include "tests/support/test.h"

typedef struct {
    const char *name, *output;
    int gpus;
} WaitScene;

static const WaitScene wait_scenes[] = {
    {"host_sets_pinned_flag", "1024\n", 1},
    {"host_sets_managed_flag", "1024\n", 1},
    {"later_copy_sets_flag", "7\n", 1},
    {"later_kernel_signals", "1024\n", 1},
    {"earlier_kernel_signals", "2046\n", 1},
    {"streams_rally", "1869 1869\n", 1},
    {"gpus_rally", "1869 1869\n", 2},
    {"threads_rally", "1869 1869\n", 2},
    {"host_rallies", "22100\n", 1},
    {"work_queues_behind", "cudaErrorNotReady, then 10, 8, 1, 11\n", 1},
    {"blocks_poll_together", "3\n", 1},
    {"kernel_works_until_stopped", "cudaSuccess\n", 1},
    {"kernel_gives_up", "100000\n", 1},
};

/* It must print its output, and earn no finding. */
static inline void wait_scene_check(const TestProgram *waits, const WaitScene *scene, TestRun run)
{
    run.argument = scene->name;
    g_auto(HostResult) result = test_program_run(waits, run);
    g_autofree char *found = test_list_findings(result.findings);
    g_autofree char *got = g_strconcat(scene->name, ": ", found, result.end.out, NULL);
    g_autofree char *wanted = g_strconcat(scene->name, ": ", scene->output, NULL);
    assert_string_equal(got, wanted);
}
