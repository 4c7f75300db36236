#include "engine/sim/launch.h"

#include "engine/device/launch.h"
#include "engine/sim/check/checks.h"
#include "engine/sim/check/counters.h"
#include "engine/sim/check/trace.h"
#include "engine/sim/model/cache.h"
#include "engine/sim/model/latency.h"
#include "engine/sim/model/summary.h"

void launch_attach_observers(GridPlan *plan, Findings *findings, Profile *profile)
{
    checks_attach(plan, findings);
    counters_attach(plan, profile);
    if (plan->launch->traced)
        trace_attach(plan, profile);
    cache_attach(plan, profile);
    if (plan->kernel->reads_clock)
        latency_attach(plan);
    summary_attach(plan, profile); /* last, since it works from what the others counted */
}

DeviceStatus launch_run(const Launch *launch, LaunchResults results)
{
    g_autoptr(Profile) unwanted = results.profile ? NULL : profile_new();
    Profile *profile = results.profile ? results.profile : unwanted;
    launch_describe(launch, &launch->module->simulator->device.model, profile);
    GridPlan plan;
    DeviceStatus status = plan_init(&plan, launch, results.findings);
    if (status != DEVICE_OK)
        return status;

    launch_attach_observers(&plan, results.findings, profile);
    status = plan_run(&plan, STORES_KEPT, results.output, results.assertions);
    plan_clear(&plan);
    return status;
}
