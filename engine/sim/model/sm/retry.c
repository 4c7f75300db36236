/* Shared memory cannot add floats, so ptxas loops: load, add, compare and swap. A try serves one
 * lane for each bank, and that lane fails if another warp has swapped its word since the load. */
#include "engine/sim/model/follow/route.h"
#include "engine/sim/model/sm/state.h"

enum { BANK_BYTES = 4 };

static uint32_t word_of(const Operation *operation, uint32_t lane)
{
    return ((uint32_t)operation->address + operation->shape->offsets.lane[lane]) / BANK_BYTES;
}

/* How many tries the lanes need if no other warp gets in their way. */
static uint32_t fewest_tries(const Operation *operation, uint32_t lanes)
{
    uint8_t queues[BANK_COUNT] = {0};
    uint32_t longest = 0;
    FOR_ACTIVE_LANES (lane, lanes) {
        uint8_t *queue = &queues[word_of(operation, lane) % BANK_COUNT];
        ++*queue;
        longest = MAX(longest, *queue);
    }
    return longest;
}

static bool swaps(Sm *sm, const TimedWarp *warp, uint32_t word, double now)
{
    uint64_t key = (uint64_t)warp->block->number << 32 | word;
    SwappedWord *latest = &sm->swapped[(uint32_t)(chance_of(key) * SWAPPED_WORDS)];
    if (latest->key == key && latest->at > warp->retry.loaded_at)
        return false;
    *latest = (SwappedWord){key, now};
    return true;
}

static void serve_lanes(Sm *sm, TimedWarp *warp, const Operation *operation, double now)
{
    uint32_t busy_banks = 0;
    FOR_ACTIVE_LANES (lane, warp->retry.lanes) {
        uint32_t word = word_of(operation, lane), bank = 1U << word % BANK_COUNT;
        if (!(busy_banks & bank) && swaps(sm, warp, word, now))
            warp->retry.lanes &= ~(1U << lane);
        busy_banks |= bank;
    }
}

void retry_try(Sm *sm, TimedWarp *warp, const Operation *operation, double now)
{
    Retry *retry = &warp->retry;
    const Stretch *loop = roads_stretch_of(sm->job->kernel->roads, warp->pc);
    int64_t length = loop->end - loop->start;
    if (!retry->lanes) {
        retry->lanes = operation->shape->lanes;
        retry->planned = shape_wavefronts(operation->shape, sm->code[warp->pc].width);
    }
    if (is_relieved(sm, warp->pc, GAIN_ATOMICS))
        retry->lanes = 0;
    serve_lanes(sm, warp, operation, now);
    retry->loaded_at = now;

    uint32_t still_planned = MIN(retry->planned, fewest_tries(operation, retry->lanes));
    int64_t progress = retry->planned - still_planned;
    retry->planned = still_planned;
    sm->result.unplanned += (1 - progress) * length;
    if (!retry->lanes)
        return;
    sm->result.conflicts[warp->pc] += (double)length;
    retry->visit_end = warp->end;
    warp->end = loop->end;
}

Visit retry_again(const Sm *sm, TimedWarp *warp)
{
    const Stretch *loop = roads_stretch_of(sm->job->kernel->roads, warp->issued);
    for (uint32_t pc = loop->start; pc < loop->end; pc++)
        warp->operations -= sm->provenance[pc].partner != NO_ORIGIN;
    Visit visit = {loop->start, warp->retry.visit_end, .diverges = true};
    warp->retry.visit_end = 0;
    return visit;
}
