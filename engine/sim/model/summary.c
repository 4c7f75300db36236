#include "engine/sim/model/summary.h"

#include "engine/sim/machine/audience.h"
#include "engine/sim/model/timing.h"

/* A lab's grids are small, so their own times are mostly launch overhead and idle SMs. */
static double saturated_seconds(const GpuModel *model, const Profile *profile, uint32_t code_length)
{
    enum { COPIES = 1 << 16 };
    Profile large = *profile;
    large.grid.z *= COPIES;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        large.counters.values[id] *= COPIES;
    timing_estimate(model, &large, code_length, 0);
    return large.modelled_seconds / COPIES;
}

static void finish(void *context, const Grid *grid)
{
    Profile *profile = context;
    uint64_t latest_clock = 0;
    for (guint i = 0; i < grid->runners->len; i++)
        latest_clock = MAX(latest_clock, ((const Runner *)grid->runners->pdata[i])->latest_clock);
    const GpuModel *model = &grid->plan->simulator->device.model;
    const Function *entry = grid->plan->kernel->functions->pdata[0];
    uint32_t code_length = entry->ptx->instructions->len;
    timing_estimate(model, profile, code_length, latest_clock);
    profile->saturated_seconds = saturated_seconds(model, profile, code_length);
}

void summary_attach(GridPlan *plan, Profile *profile)
{
    plan_listen(plan, &(Listener){.context = profile, .finish = finish});
}
