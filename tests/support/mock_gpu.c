#include "tests/support/mock_gpu.h"

#include "engine/base/error.h"
#include "engine/choice/choice.h"
#include "engine/device/work.h"
#include "engine/hardware/card.h"

static DeviceStatus (*simulate)(Device *, const Launch *, LaunchResults);

static RunningLaunch *(*simulator_start)(Device *, const Launch *, LaunchResults);
static DeviceStatus (*simulator_finish)(RunningLaunch *);
static GHashTable *under_way; /* RunningLaunch to its LaunchResults */

static void pretend_to_measure(LaunchResults results)
{
    if (results.measured_seconds)
        *results.measured_seconds = 1e-9 * (double)results.profile->counters.warp_instructions;
}

static RunningLaunch *start(Device *device, const Launch *request, LaunchResults results)
{
    RunningLaunch *running = simulator_start(device, request, results);
    g_hash_table_insert(under_way, running, g_memdup2(&results, sizeof results));
    return running;
}

static DeviceStatus finish(RunningLaunch *running)
{
    LaunchResults results = *(LaunchResults *)g_hash_table_lookup(under_way, running);
    g_hash_table_remove(under_way, running);
    DeviceStatus status = simulator_finish(running);
    pretend_to_measure(results);
    return status;
}

static DeviceStatus launch(Device *device, const Launch *request, LaunchResults results)
{
    Profile *own = results.profile ? NULL : profile_new();
    results.profile = results.profile ?: own;
    DeviceStatus status = simulate(device, request, results);
    pretend_to_measure(results);
    if (own)
        profile_free(own);
    return status;
}

/* A product takes its time, but is not computed. */
static bool run_step(Device *device, const GpuStep *step, double *seconds, Findings *findings)
{
    *seconds = 2e-9 * (double)step->bytes / device->model.memory_gbps;
    switch (step->kind) {
    case STEP_LAUNCH:
        return launch(device, &step->launch,
                      (LaunchResults){.findings = findings, .measured_seconds = seconds}) ==
               DEVICE_OK;
    case STEP_COPY: return device->copy(device, step->to, step->from, step->bytes) == DEVICE_OK;
    case STEP_FILL: return device->fill(device, step->to, step->value, step->bytes) == DEVICE_OK;
    default:
        *seconds = 2e-12 * step->gemm.m * step->gemm.n * step->gemm.k / device->model.peak.fp32;
        return true;
    }
}

static bool run_work(Device *device, const GpuWork *work, double *seconds, Findings *findings,
                     GError **error)
{
    double total = 0, each;
    for (int i = 0; i < work->setup_count + work->step_count; i++) {
        bool is_setup = i < work->setup_count;
        if (!run_step(device, is_setup ? &work->setup[i] : &work->steps[i - work->setup_count],
                      &each, findings))
            return error_set(error, ERROR_LEARNER, "a step failed");
        total += is_setup ? 0 : each;
    }
    if (seconds)
        *seconds = total;
    return true;
}

static bool time_work(Device *device, const GpuWork *work, const GpuWork *baseline, Timing *timing,
                      Findings *findings, GError **error)
{
    *timing = (Timing){.samples = 1};
    return (!baseline || run_work(device, baseline, &timing->baseline_seconds, findings, error)) &&
           run_work(device, work, &timing->seconds, findings, error);
}

Device *mock_gpu_open(const GpuModel *told)
{
    GpuModel model = card_model(told);
    Device *device = device_open(
        &(DeviceChoice){.kind = CHOICE_SIM, .model = &model, .gpu_count = 1}, NULL, NULL);
    simulate = device->launch;
    device->launch = launch;
    under_way = under_way ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
    simulator_start = device->start;
    device->start = start;
    simulator_finish = device->finish;
    device->finish = finish;
    device->run_work = run_work;
    device->time_work = time_work;
    return device;
}
