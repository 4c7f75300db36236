#include "engine/sim/model/follower.h"

#include "engine/base/numbers.h"
#include "engine/sim/machine/audience.h"
#include "engine/sim/model/sm/server.h"

enum { MOST_CHOSEN = 512 };
/* In instructions of PTX: no later wave is followed after this many. */
enum { FOLLOWING_BUDGET = 3000000 };

typedef struct {
    RecordingContext recording;
    const GridPlan *plan;
    GArray *chosen;
    guint warp_limit;
    GMutex mutex; /* guards the rest */
    GPtrArray *records;
    GArray *wave_work; /* uint64_t: what was recorded in each wave, with an operation as one */
} Follower;

uint64_t follower_count(uint64_t blocks, uint32_t sms, uint32_t resident_blocks)
{
    uint64_t count = divide_up(blocks, sms);
    return count > MOST_CHOSEN ? MOST_CHOSEN - MOST_CHOSEN % resident_blocks : count;
}

GArray *follower_spread(uint64_t blocks, uint64_t count)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint64_t i = 0; i < count; i++) {
        uint64_t first = i * blocks / count, end = (i + 1) * blocks / count;
        uint32_t index = (uint32_t)(first + (uint64_t)(chance_of(i) * (double)(end - first)));
        g_array_append_val(chosen, index);
    }
    return chosen;
}

static int compare_indices(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Earlier waves are over by now, so this does not depend on the order of the threads. */
static bool follows(void *context, const Block *block)
{
    Follower *follower = context;
    if (!follower->chosen)
        return true;
    if (!g_array_binary_search(follower->chosen, &block->index, compare_indices, NULL))
        return false;
    uint64_t spent = 0;
    g_mutex_lock(&follower->mutex);
    for (guint wave = 0; wave < MIN(block->wave, follower->wave_work->len); wave++)
        spent += g_array_index(follower->wave_work, uint64_t, wave);
    g_mutex_unlock(&follower->mutex);
    return spent < FOLLOWING_BUDGET;
}

static void hear_block_start(void *context, const BlockEvent *event)
{
    const Follower *follower = context;
    event->block->notes[follower->recording.slot] =
        block_record_new(follower->recording.kernel, event->block->index,
                         follower->plan->warp_count, follower->warp_limit);
}

static void hear_block_end(void *context, const BlockEvent *event)
{
    Follower *follower = context;
    Block *block = event->block;
    BlockRecord *record = g_steal_pointer(&block->notes[follower->recording.slot]);
    g_mutex_lock(&follower->mutex);
    g_ptr_array_add(follower->records, record);
    g_array_set_size(follower->wave_work, MAX(follower->wave_work->len, block->wave + 1));
    g_array_index(follower->wave_work, uint64_t, block->wave) +=
        block->instructions + block_record_size(record);
    g_mutex_unlock(&follower->mutex);
}

static void restart(void *context)
{
    Follower *follower = context;
    g_ptr_array_set_size(follower->records, 0);
    g_array_set_size(follower->wave_work, 0);
}

static void follower_free(void *context)
{
    Follower *follower = context;
    g_clear_pointer(&follower->chosen, g_array_unref);
    g_ptr_array_unref(follower->records);
    g_array_unref(follower->wave_work);
    g_mutex_clear(&follower->mutex);
    g_free(follower);
}

GPtrArray *follower_attach(GridPlan *plan, const MachineKernel *kernel, GArray *chosen,
                           uint64_t record_budget)
{
    uint32_t sms = (uint32_t)plan->simulator->device.model.sms;
    uint64_t together =
        MIN(plan->wave_blocks / sms, divide_up(dim3_volume(plan->launch->grid), sms));
    Follower *follower = g_new(Follower, 1);
    *follower =
        (Follower){.recording.kernel = kernel,
                   .plan = plan,
                   .chosen = chosen,
                   .warp_limit = (guint)(record_budget / (together * plan->warp_count)),
                   .records = g_ptr_array_new_with_free_func((GDestroyNotify)block_record_free),
                   .wave_work = g_array_new(FALSE, TRUE, sizeof(uint64_t))};
    g_mutex_init(&follower->mutex);
    Listener listener = {.context = follower,
                         .follows = follows,
                         .block_start = hear_block_start,
                         .block_end = hear_block_end,
                         .restart = restart,
                         .free = follower_free};
    recording_hook_up(&listener);
    follower->recording.slot = plan_listen(plan, &listener);
    return follower->records;
}

static int compare_records(const void *first, const void *second)
{
    return compare_indices(&(*(const BlockRecord *const *)first)->index,
                           &(*(const BlockRecord *const *)second)->index);
}

void follower_sort(GPtrArray *records)
{
    g_ptr_array_sort(records, compare_records);
}

BlockLoad *follower_sorted_loads(GPtrArray *records)
{
    follower_sort(records);
    BlockLoad *loads = g_new(BlockLoad, records->len);
    for (guint i = 0; i < records->len; i++)
        loads[i] = block_record_load(records->pdata[i]);
    return loads;
}
