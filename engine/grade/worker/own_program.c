#include "engine/grade/worker/own_program.h"

#include <inttypes.h>

/* A worker has one job, and a run's progress has no context. */
static Onlooker waiting;

static void tell(const GradeProgress *progress)
{
    if (waiting.on_progress)
        waiting.on_progress(waiting.context, progress);
}

static void tell_launch(const RunProgress *launch)
{
    enum { QUIET_MICROSECONDS = 50 * 1000 };
    static int64_t last;
    if (!launch || g_get_monotonic_time() - last < QUIET_MICROSECONDS)
        return;
    last = g_get_monotonic_time();
    GradeProgress progress = {.fraction =
                                  (double)launch->blocks_done / (double)MAX(launch->blocks, 1)};
    g_snprintf(progress.stage, sizeof progress.stage, "launch %" PRIu64 ", %.40s", launch->launch,
               launch->kernel);
    tell(&progress);
}

static void tell_start(void)
{
    tell(&(GradeProgress){.stage = "Running"});
}

Report *own_program_run(const RunRequest *request, Onlooker onlooker)
{
    static const volatile sig_atomic_t never;
    RunRequest own = *request;
    own.interrupted = &never;
    own.on_progress = tell_launch;
    own.on_built = tell_start;
    own.keeps_output = true;
    waiting = onlooker;
    tell(&(GradeProgress){.stage = "Compiling"});
    return run_program(&own);
}
