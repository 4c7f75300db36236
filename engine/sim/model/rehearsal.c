#include "engine/sim/model/rehearsal.h"

#include "engine/device/launch.h"
#include "engine/sim/model/follower.h"
#include "engine/sim/model/replay.h"
#include "engine/sim/model/timing.h"

enum { REHEARSAL_INSTRUCTIONS = 3000000 };

struct Rehearsal {
    GPtrArray *readings; /* a GArray for each warp of each block */
    uint32_t block_count, warp_count, sms;
};

static Rehearsal *harvest(const GridPlan *plan, GPtrArray *records)
{
    g_autoptr(Profile) profile = profile_new();
    launch_describe(plan->launch, &plan->simulator->device.model, profile);
    g_autofree BlockLoad *loads = follower_sorted_loads(records);
    g_autoptr(Study) study = study_new(&(Evidence){.kernel = timing_machine_kernel(plan),
                                                   .model = &plan->simulator->device.model,
                                                   .profile = profile,
                                                   .records = records,
                                                   .cluster_blocks = plan->cluster_blocks,
                                                   .loads = loads,
                                                   .load_count = records->len,
                                                   .instruction_limit = REHEARSAL_INSTRUCTIONS});
    Rehearsal *rehearsal = g_new(Rehearsal, 1);
    *rehearsal = (Rehearsal){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                             study->blocks->len, plan->warp_count, (uint32_t)study->costs.sms};
    for (uint32_t i = 0; i < rehearsal->block_count * rehearsal->warp_count; i++)
        g_ptr_array_add(rehearsal->readings, g_array_new(FALSE, FALSE, sizeof(uint64_t)));
    SmJob job = study->job;
    job.clock_readings = rehearsal->readings;
    SmResult result = sm_run(&job);
    sm_result_clear(&result);
    return rehearsal;
}

Rehearsal *rehearsal_new(const GridPlan *plan)
{
    const MachineKernel *kernel = timing_machine_kernel(plan);
    if (!kernel)
        return NULL;
    uint32_t sms = (uint32_t)plan->simulator->device.model.sms;
    uint64_t blocks = dim3_volume(plan->launch->grid), clusters = blocks / plan->cluster_blocks;
    uint64_t count = follower_count(blocks, sms, plan->wave_blocks / sms);
    g_autoptr(GArray) chosen = follower_spread(clusters, MIN(count, clusters));
    g_autoptr(GPtrArray) records = replay_clusters(plan->launch, kernel, chosen);
    return records ? harvest(plan, records) : NULL;
}

void rehearsal_free(Rehearsal *rehearsal)
{
    g_ptr_array_unref(rehearsal->readings);
    g_free(rehearsal);
}

const GArray *rehearsal_readings(const Rehearsal *rehearsal, const Warp *warp)
{
    uint32_t block = MIN(warp->block->index / rehearsal->sms, rehearsal->block_count - 1);
    return rehearsal->readings->pdata[block * rehearsal->warp_count + warp->index];
}
