/* Runs work, and times it against a baseline. The two take turns, so that a change of clock speed
 * or a busy neighbour slows both alike, and sampling goes on until their ratio has settled. */
#include "engine/base/error.h"
#include "engine/base/median.h"
#include "engine/device/launch.h"
#include "engine/gpu/internal.h"

#include <math.h>

enum { FEWEST_SAMPLES = 3, USUAL_SAMPLES = 20, MOST_SAMPLES = 1000 };

#define WARM_UP_SECONDS 0.1
#define SHORTEST_SECONDS 0.1
#define LONGEST_SECONDS 2.0
#define NOISE_GOAL 0.002

/* One call's state, so that a failure anywhere can be told to the learner. */
typedef struct {
    RealGpu *gpu;
    const Launch *last_launch; /* queued since the last wait: the one to blame */
    CUresult result;
    GError *error; /* from cuBLAS */
    Capture capture;
} WorkRunner;

static bool queue_step(WorkRunner *runner, const GpuStep *step)
{
    switch (step->kind) {
    case STEP_LAUNCH:
        runner->last_launch = &step->launch;
        runner->result = gpu_queue_launch(&step->launch, NULL);
        break;
    case STEP_COPY:
        runner->result = driver.cuMemcpyAsync(step->to, step->from, step->bytes, NULL);
        break;
    case STEP_FILL:
        runner->result = driver.cuMemsetD8Async(step->to, step->value, step->bytes, NULL);
        break;
    case STEP_GEMM: return blas_queue(runner->gpu, &step->gemm, &runner->error);
    }
    return runner->result == CUDA_SUCCESS;
}

static bool succeeds(WorkRunner *runner, CUresult result)
{
    runner->result = result;
    if (result == CUDA_SUCCESS)
        runner->last_launch = NULL;
    return result == CUDA_SUCCESS;
}

/* Waits after each step, so that a failure is blamed on the right one. */
static bool run_steps(WorkRunner *runner, const GpuStep *steps, int count)
{
    for (int i = 0; i < count; i++)
        if (!queue_step(runner, &steps[i]) ||
            !succeeds(runner, gpu_wait(runner->gpu, runner->gpu->options.seconds)))
            return false;
    return true;
}

static bool run_once(WorkRunner *runner, const GpuWork *work)
{
    return !work || (run_steps(runner, work->setup, work->setup_count) &&
                     run_steps(runner, work->steps, work->step_count));
}

static bool take_sample(WorkRunner *runner, const GpuWork *work, double *seconds)
{
    *seconds = 0;
    if (!work)
        return true;
    RealGpu *gpu = runner->gpu;
    if (!run_steps(runner, work->setup, work->setup_count) ||
        !succeeds(runner, stopwatch_start(gpu)))
        return false;
    for (int i = 0; i < work->step_count; i++)
        if (!queue_step(runner, &work->steps[i]))
            return false;
    return succeeds(runner, stopwatch_stop(gpu, gpu->options.seconds, seconds));
}

static bool prepare_steps(WorkRunner *runner, const GpuStep *steps, int count, Findings *findings)
{
    RealGpu *gpu = runner->gpu;
    for (const GpuStep *step = steps; step < steps + count; step++) {
        if (step->kind == STEP_GEMM && !blas_start(gpu, &runner->error))
            return false;
        if (step->kind != STEP_LAUNCH)
            continue;
        const Launch *launch = &step->launch;
        g_assert(launch->gpu == 0);
        if (launch_check(launch, &gpu->device.model, launch->module->program, findings) !=
            DEVICE_OK)
            return error_set(&runner->error, ERROR_LEARNER, "%s cannot be launched",
                             launch->kernel->name);
        if (launch->module->prints && !runner->capture.active)
            runner->capture = capture_begin(gpu->options.output_limit);
    }
    return true;
}

static bool prepare(WorkRunner *runner, const GpuWork *work, Findings *findings)
{
    return !work || (succeeds(runner, gpu_select(runner->gpu, 0)) &&
                     prepare_steps(runner, work->setup, work->setup_count, findings) &&
                     prepare_steps(runner, work->steps, work->step_count, findings));
}

static bool conclude(WorkRunner *runner, Findings *findings, GError **error)
{
    RealGpu *gpu = runner->gpu;
    g_autoptr(GString) printed = g_string_new(NULL);
    capture_end(&runner->capture, gpu->options.output_limit, NULL, printed);
    if (runner->error) {
        g_propagate_error(error, runner->error);
        return false;
    }
    DeviceStatus status = gpu_status(gpu, runner->result);
    if (status == DEVICE_OK)
        return true;
    const char *reason = driver_error_text(runner->result);
    if (!runner->last_launch || status == DEVICE_OUT_OF_MEMORY)
        return error_set(error, ERROR_UNAVAILABLE, "the GPU failed: %s", reason);
    gpu_explain(gpu, runner->last_launch, runner->result, printed->str, findings);
    return error_set(error, ERROR_LEARNER, "%s failed on the GPU: %s",
                     runner->last_launch->kernel->name, reason);
}

bool gpu_run(Device *device, const GpuWork *work, double *seconds, Findings *findings,
             GError **error)
{
    WorkRunner runner = {.gpu = gpu_of(device)};
    bool prepared = prepare(&runner, work, findings);
    g_autoptr(GTimer) timer = g_timer_new();
    if (prepared)
        run_once(&runner, work);
    if (seconds)
        *seconds = g_timer_elapsed(timer, NULL);
    return conclude(&runner, findings, error);
}

static Timing summarise(double *work, double *baseline, int count)
{
    double work_noise, baseline_noise;
    Timing timing = {.seconds = median_of(work, count, &work_noise),
                     .baseline_seconds = median_of(baseline, count, &baseline_noise),
                     .samples = count};
    timing.ratio = timing.seconds > 0 ? timing.baseline_seconds / timing.seconds : 0;
    timing.noise = hypot(work_noise, baseline_noise);
    return timing;
}

static bool has_settled(const Timing *timing, double elapsed)
{
    if (timing->samples >= USUAL_SAMPLES && elapsed >= SHORTEST_SECONDS &&
        timing->noise <= NOISE_GOAL)
        return true;
    return timing->samples == MOST_SAMPLES ||
           (timing->samples >= FEWEST_SAMPLES && elapsed >= LONGEST_SECONDS);
}

static void sample(WorkRunner *runner, const GpuWork *work, const GpuWork *baseline, Timing *timing)
{
    double work_samples[MOST_SAMPLES], baseline_samples[MOST_SAMPLES];
    g_autoptr(GTimer) timer = g_timer_new();
    int count = 0;
    while (take_sample(runner, baseline, &baseline_samples[count]) &&
           take_sample(runner, work, &work_samples[count])) {
        /* Early samples are overwritten: an idle GPU takes a moment to raise its clocks. */
        double elapsed = g_timer_elapsed(timer, NULL) - WARM_UP_SECONDS;
        if (elapsed < 0)
            continue;
        *timing = summarise(work_samples, baseline_samples, ++count);
        if (has_settled(timing, elapsed))
            return;
    }
}

bool gpu_time(Device *device, const GpuWork *work, const GpuWork *baseline, Timing *timing,
              Findings *findings, GError **error)
{
    WorkRunner runner = {.gpu = gpu_of(device)};
    *timing = (Timing){0};
    /* A first run loads code, which the driver cannot do while the stopwatch holds the stream. */
    if (prepare(&runner, work, findings) && prepare(&runner, baseline, findings) &&
        succeeds(&runner, stopwatch_prepare(runner.gpu)) && run_once(&runner, baseline) &&
        run_once(&runner, work))
        sample(&runner, work, baseline, timing);
    return conclude(&runner, findings, error);
}
