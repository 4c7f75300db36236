#include "engine/sim/run/sample.h"

#include "engine/sim/load/kernel.h"
#include "engine/sim/machine/cluster.h"

uint64_t sample_cluster_count(const Launch *launch)
{
    const DecodedKernel *kernel =
        module_kernel(launch->module, launch->gpu, launch->kernel->symbol);
    return kernel ? dim3_volume(launch->grid) / dim3_volume(cluster_shape(launch, kernel)) : 0;
}

/* No check is there to do this, and a later launch must not find these bytes unset. */
static void mark_written(G_GNUC_UNUSED void *context, const AccessEvent *event)
{
    Allocation *allocation = event->touched->allocation;
    if (event->request->detail->flags & ACCESS_WRITES)
        allocation_mark_lanes(allocation, event->pattern, event->pattern->key.mask,
                              event->address - allocation->base);
}

void sample_choose(GridPlan *plan, const uint32_t *clusters, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        g_assert(clusters[i] < plan->block_count / plan->cluster_blocks);
    plan->chosen_clusters = clusters;
    plan->block_count = count * plan->cluster_blocks;
    plan->serial = true;
}

void sample_end_early(GridPlan *plan)
{
    g_assert(plan->chosen_clusters);
    plan->block_count = plan->attempt->next_block;
}

void sample_extend(GridPlan *plan)
{
    g_assert(plan->chosen_clusters);
    plan->block_count += plan->cluster_blocks;
}

DeviceStatus sample_run(const Launch *launch, const Sample *sample)
{
    GridPlan plan;
    DeviceStatus status = plan_init(&plan, launch, NULL);
    if (status != DEVICE_OK)
        return status;
    sample_choose(&plan, sample->clusters, sample->cluster_count);
    plan_listen(&plan, sample->listener);
    if (sample->stores == STORES_KEPT)
        plan_listen(&plan, &(Listener){.global_access = mark_written});
    status = plan_run(&plan, sample->stores, NULL, NULL);
    plan_clear(&plan);
    return status;
}
