/* Starts blocks as places come free, and gives the next cycle to whichever scheduler it belongs to.
 */
#include "engine/sim/model/sm/state.h"

static uint32_t warps_per_block(const Sm *sm)
{
    return ((const BlockItinerary *)sm->job->blocks->pdata[0])->record->warp_count;
}

static ResidentBlock *earliest_free_place(const Sm *sm)
{
    ResidentBlock *earliest = NULL;
    for (ResidentBlock *place = sm->blocks; place < sm->blocks + sm->job->resident_blocks; place++)
        if (!place->itinerary && (!earliest || place->free_at < earliest->free_at))
            earliest = place;
    return earliest;
}

static void plan_next_start(Sm *sm)
{
    const ResidentBlock *place = earliest_free_place(sm);
    uint32_t started = sm->result.started_blocks;
    Cycle turn = started ? (Cycle)(sm->result.last_start + sm->job->block_interval) : 0;
    sm->next_start = place && started < sm->job->blocks->len ? MAX(turn, place->free_at) : NEVER;
}

static void end_block(Sm *sm, ResidentBlock *block)
{
    sm->last_end = MAX(sm->last_end, block->free_at);
    block->free_at += (Cycle)sm->costs->block_turnaround;
    block->itinerary = NULL;
    g_clear_pointer(&block->phases, g_free);
    plan_next_start(sm);
}

void warp_retire(Sm *sm, TimedWarp *warp)
{
    ResidentBlock *block = warp->block;
    account(sm, warp, warp->issued, STALL_DRAIN, warp->stores_done);
    if (warp->cut_short) {
        sm->stopped = true;
        return;
    }
    block->free_at = MAX(block->free_at, warp->since);
    if (--block->live_warps > 0)
        barriers_recount(sm, block);
    else
        end_block(sm, block);
}

static void start_warp(Sm *sm, ResidentBlock *block, uint32_t index, Cycle now)
{
    const Itinerary *itinerary = &block->itinerary->warps[index];
    uint32_t slot = (uint32_t)(block - sm->blocks) * warps_per_block(sm) + index;
    const Visit *visits = (const Visit *)(void *)itinerary->visits->data;
    TimedWarp *warp = &sm->warps[slot];
    *warp = (TimedWarp){.operations = (Operation *const *)itinerary->operations->pdata,
                        .since = now + (Cycle)(index * sm->costs->warp_interval),
                        .slot = (uint8_t)slot,
                        .index = (uint8_t)index,
                        .cut_short = itinerary->cut_short,
                        .rank = rank_of(block->number, 0),
                        .block = block};
    if (itinerary->visits->len == 0) {
        warp_retire(sm, warp);
        return;
    }
    warp->pc = visits->start;
    warp->end = visits->end;
    warp->next_visit = visits + 1;
    warp->last_visit = visits + itinerary->visits->len - 1;
    warp_prepare(sm, warp, true);
}

static void start_block(Sm *sm, Cycle now)
{
    ResidentBlock *block = earliest_free_place(sm);
    const BlockItinerary *itinerary = sm->job->blocks->pdata[sm->result.started_blocks++];
    *block = (ResidentBlock){.itinerary = itinerary,
                             .number = sm->result.started_blocks,
                             .live_warps = warps_per_block(sm),
                             .free_at = now,
                             .phases = g_new0(TimedPhase, itinerary->phase_count)};
    for (uint32_t phase = 0; phase < itinerary->phase_count; phase++)
        block->phases[phase].missing = itinerary->contributions[phase];
    sm->result.last_start = (double)now;
    plan_next_start(sm);
    for (uint32_t index = 0; index < warps_per_block(sm); index++)
        start_warp(sm, block, index, now);
}

/* Gives the last cycle at which anything happened. */
static Cycle run(Sm *sm)
{
    Cycle now = 0;
    while (!sm->stopped) {
        Cycle next = sm->next_start;
        for (int i = 0; i < SCHEDULERS_PER_SM; i++)
            next = MIN(next, sm->schedulers[i].next);
        if (next == NEVER && !sm->held)
            break;
        /* The program ran to its end, so warps can be stuck only where a route was misjudged. */
        if (next == NEVER) {
            warps_release(sm, sm->held, now);
            continue;
        }
        now = MAX(now, next);
        if (sm->next_start == next)
            start_block(sm, next);
        for (int i = 0; i < SCHEDULERS_PER_SM; i++)
            if (sm->schedulers[i].next == next)
                scheduler_step(sm, &sm->schedulers[i]);
        sm->stopped |= sm->result.instructions >= sm->job->instruction_limit;
    }
    return now;
}

SmResult sm_run(const SmJob *job)
{
    guint length = job->kernel->sass->code->len;
    g_autofree Sm *sm = g_new0(Sm, 1);
    g_autofree ResidentBlock *blocks = g_new0(ResidentBlock, job->resident_blocks);
    g_autofree CodeLine *code_lines = g_new0(CodeLine, length / CODE_LINE_INSTRUCTIONS + 1);
    sm->job = job;
    sm->costs = job->costs;
    sm->code = sass_at(job->kernel->sass, 0);
    sm->provenance = job->kernel->provenance;
    sm->blocks = blocks;
    sm->code_cache.lines = code_lines;
    sm->result = (SmResult){.stalls = g_new0(StallMix, length),
                            .conflicts = g_new0(double, length),
                            .scatter = g_new0(double, length),
                            .latency = g_new0(double, length),
                            .rereading = g_new0(double, length)};
    g_assert(job->resident_blocks * warps_per_block(sm) <= MAX_SM_WARPS);
    for (int i = 0; i < SCHEDULERS_PER_SM; i++)
        sm->schedulers[i].next = sm->schedulers[i].next_wake = NEVER;
    l1_init(&sm->l1, job->l1_bytes / LINE_BYTES);
    outer_init(&sm->outer, job->costs, job->regions, job->crowd);

    Cycle last = run(sm);
    sm->result.finished = !sm->stopped;
    sm->result.cycles = sm->stopped ? (double)last : MAX((double)sm->last_end, sm->stores_done);
    account_totals(sm);

    for (uint32_t i = 0; i < job->resident_blocks; i++)
        g_free(blocks[i].phases);
    l1_clear(&sm->l1);
    outer_clear(&sm->outer);
    return sm->result;
}

void sm_result_clear(SmResult *result)
{
    g_free(result->stalls);
    g_free(result->conflicts);
    g_free(result->scatter);
    g_free(result->latency);
    g_free(result->rereading);
}
