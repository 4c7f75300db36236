/* Starts blocks as room comes free. A warp gives up its slot and its registers when it exits, so a
 * new block can start beside old ones of which only a few warps are left. */
#include "engine/sim/model/sm/state.h"

static uint32_t warps_per_block(const Sm *sm)
{
    return ((const BlockItinerary *)sm->job->blocks->pdata[0])->record->warp_count;
}

static ResidentBlock *earliest_free_place(const Sm *sm)
{
    ResidentBlock *earliest = NULL;
    for (ResidentBlock *place = sm->blocks; place < sm->blocks + sm->job->room.places; place++)
        if (!place->itinerary && (!earliest || place->free_at < earliest->free_at))
            earliest = place;
    return earliest;
}

static int compare_cycles(const void *first, const void *second)
{
    Cycle a = *(const Cycle *)first, b = *(const Cycle *)second;
    return (a > b) - (a < b);
}

/* When a block's worth of slots is free; NEVER while too many warps still run. */
static Cycle slots_ready_at(const Sm *sm)
{
    uint32_t needed = warps_per_block(sm), count = 0;
    if ((uint32_t)__builtin_popcountll(sm->free_slots) < needed)
        return NEVER;
    Cycle times[MAX_SM_WARPS];
    for (uint64_t slots = sm->free_slots; slots; slots &= slots - 1)
        times[count++] = sm->slot_free_at[__builtin_ctzll(slots)];
    qsort(times, count, sizeof *times, compare_cycles);
    return times[needed - 1];
}

static void plan_next_start(Sm *sm)
{
    uint32_t started = sm->result.started_blocks;
    const ResidentBlock *place = started < sm->job->blocks->len ? earliest_free_place(sm) : NULL;
    Cycle turn = started ? (Cycle)(sm->result.last_start + sm->job->block_interval) : 0;
    Cycle slots_ready = place ? slots_ready_at(sm) : NEVER;
    sm->next_start = place ? MAX(MAX(turn, place->free_at), slots_ready) : NEVER;
}

void residence_init(Sm *sm)
{
    const Room *room = &sm->job->room;
    g_assert(room->blocks <= room->places && room->warps <= MAX_SM_WARPS);
    g_assert(room->blocks * warps_per_block(sm) <= room->warps);
    sm->free_slots = UINT64_MAX >> (MAX_SM_WARPS - room->warps);
}

static void end_block(Sm *sm, ResidentBlock *block)
{
    sm->last_end = MAX(sm->last_end, block->free_at);
    block->free_at += (Cycle)sm->costs->block_turnaround;
    block->itinerary = NULL;
    g_clear_pointer(&block->phases, g_free);
}

void warp_retire(Sm *sm, TimedWarp *warp)
{
    ResidentBlock *block = warp->block;
    account(sm, warp, warp->issued, STALL_DRAIN, warp->stores_done);
    if (warp->cut_short) {
        sm->stopped = true;
        return;
    }
    sm->free_slots |= UINT64_C(1) << warp->slot;
    sm->slot_free_at[warp->slot] = warp->since + (Cycle)sm->costs->block_turnaround;
    block->free_at = MAX(block->free_at, warp->since);
    if (--block->live_warps > 0)
        barriers_recount(sm, block);
    else
        end_block(sm, block);
    plan_next_start(sm);
}

/* Warps are dealt to the schedulers in turn. */
static uint32_t take_slot(Sm *sm, Cycle now)
{
    uint32_t wanted = sm->dealt_warps++ % SCHEDULERS_PER_SM, chosen = MAX_SM_WARPS;
    for (uint64_t slots = sm->free_slots; slots; slots &= slots - 1) {
        uint32_t slot = (uint32_t)__builtin_ctzll(slots);
        if (sm->slot_free_at[slot] > now)
            continue;
        bool suits = slot % SCHEDULERS_PER_SM == wanted;
        chosen = suits || chosen == MAX_SM_WARPS ? slot : chosen;
        if (suits)
            break;
    }
    g_assert(chosen < MAX_SM_WARPS);
    sm->free_slots &= ~(UINT64_C(1) << chosen);
    return chosen;
}

static void start_warp(Sm *sm, ResidentBlock *block, uint32_t index, Cycle now)
{
    const Itinerary *itinerary = &block->itinerary->warps[index];
    uint32_t slot = take_slot(sm, now);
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

static void count_company(Sm *sm, Cycle now)
{
    const Room *room = &sm->job->room;
    uint32_t present = 0;
    for (const ResidentBlock *place = sm->blocks; place < sm->blocks + room->places; place++)
        present += place->itinerary || place->free_at > now;
    SmResult *result = &sm->result;
    /* The SM takes a while to fill, so later starts count for more. */
    sm->company += result->started_blocks * (double)present;
    double weight = result->started_blocks * (result->started_blocks + 1.0) / 2;
    result->resident_blocks = MAX(room->blocks, (uint32_t)(sm->company / weight + 0.5));
}

void block_start_next(Sm *sm, Cycle now)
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
    count_company(sm, now);
    for (uint32_t index = 0; index < warps_per_block(sm); index++)
        start_warp(sm, block, index, now);
    plan_next_start(sm);
}
