#include "engine/sim/model/replay.h"

#include "engine/sim/machine/control.h"
#include "engine/sim/model/follower.h"
#include "engine/sim/model/lone.h"
#include "engine/sim/run/sample.h"

enum { REPLAY_WORK = 8000000 };
/* Waiting for the clock to reach some value is a loop whose first rounds tell all. */
enum { MOST_READINGS = 4096 };

typedef struct {
    uint32_t slot;
    uint64_t ended_work; /* of the blocks that have finished */
    bool was_cut;
} Limiter;

static void hear_basic_block(void *context, const BasicBlockEvent *event)
{
    Limiter *limiter = context;
    if (limiter->ended_work + event->warp->block->watchdog.work < REPLAY_WORK)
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

GPtrArray *replay_clusters(const Launch *launch, const MachineKernel *kernel,
                           const GArray *clusters)
{
    GridPlan plan;
    if (plan_init(&plan, launch, NULL) != DEVICE_OK)
        return NULL;
    sample_choose(&plan, (const uint32_t *)(void *)clusters->data, clusters->len);
    if (plan.kernel->reads_clock)
        lone_attach(&plan);
    GPtrArray *records = follower_attach(&plan, kernel, NULL, FULL_RECORD_BUDGET);
    Limiter limiter = {0};
    limiter.slot = plan_listen(&plan, &(Listener){.context = &limiter,
                                                  .basic_block = hear_basic_block,
                                                  .block_end = hear_block_end,
                                                  .clock = hear_clock});
    DeviceStatus status = plan_run(&plan, STORES_UNDONE, NULL, NULL);
    bool is_usable =
        (status == DEVICE_OK || limiter.was_cut) && records->len >= plan.cluster_blocks;
    records = is_usable ? g_ptr_array_ref(records) : NULL;
    plan_clear(&plan);
    return records;
}
