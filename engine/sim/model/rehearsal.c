#include "engine/sim/model/rehearsal.h"

#include "engine/device/launch.h"
#include "engine/sim/machine/control.h"
#include "engine/sim/model/follower.h"
#include "engine/sim/model/lone.h"
#include "engine/sim/model/timing.h"
#include "engine/sim/run/sample.h"

/* A kernel may wait for something that no rehearsal brings, so one ends after this much work. */
enum { REHEARSAL_WORK = 8000000, REHEARSAL_INSTRUCTIONS = 3000000 };
/* Waiting for the clock to reach some value is a loop whose first rounds tell all. */
enum { MOST_READINGS = 4096 };

struct Rehearsal {
    GPtrArray *readings; /* a GArray for each warp of each block */
    uint32_t block_count, warp_count, sms;
};

typedef struct {
    uint32_t slot;
    uint64_t ended_work; /* of the blocks that have finished */
    bool was_cut;
} Limiter;

static void hear_basic_block(void *context, const BasicBlockEvent *event)
{
    Limiter *limiter = context;
    if (limiter->ended_work + event->warp->block->watchdog.work < REHEARSAL_WORK)
        return;
    limiter->was_cut = true;
    grid_halt(event->warp, DEVICE_TIMEOUT);
}

static void hear_block_end(void *context, const BlockEvent *event)
{
    ((Limiter *)context)->ended_work += event->block->watchdog.work;
}

/* Time leaps ahead for a warp that keeps looking, so that its wait ends and the others get to run.
 */
static void hear_clock(void *context, const ClockEvent *event)
{
    void **note = &event->warp->notes[((const Limiter *)context)->slot];
    *note = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(*note) + 1);
    if (GPOINTER_TO_SIZE(*note) > MOST_READINGS)
        event->warp->waited_cycles += *event->cycles / 16;
}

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
    g_auto(SmResult) result = sm_run(&job);
    return rehearsal;
}

Rehearsal *rehearsal_new(const GridPlan *real)
{
    GridPlan plan;
    if (!timing_machine_kernel(real) || plan_init(&plan, real->launch, NULL) != DEVICE_OK)
        return NULL;
    uint32_t sms = (uint32_t)plan.simulator->device.model.sms;
    uint64_t count = follower_count(plan.block_count, sms, plan.wave_blocks / sms);
    uint64_t clusters = plan.block_count / plan.cluster_blocks;
    g_autoptr(GArray) chosen = follower_spread(clusters, MIN(count, clusters));
    sample_choose(&plan, (const uint32_t *)(void *)chosen->data, chosen->len);
    lone_attach(&plan);
    GPtrArray *records =
        follower_attach(&plan, timing_machine_kernel(real), NULL, FULL_RECORD_BUDGET);
    Limiter limiter = {0};
    limiter.slot = plan_listen(&plan, &(Listener){.context = &limiter,
                                                  .basic_block = hear_basic_block,
                                                  .block_end = hear_block_end,
                                                  .clock = hear_clock});
    DeviceStatus status = plan_run(&plan, STORES_UNDONE, NULL, NULL);
    bool is_usable =
        (status == DEVICE_OK || limiter.was_cut) && records->len >= plan.cluster_blocks;
    Rehearsal *rehearsal = is_usable ? harvest(&plan, records) : NULL;
    plan_clear(&plan);
    return rehearsal;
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
