/* Barriers and mbarriers: the only waits whose end is not known when they begin. */
#include "engine/sim/model/sm/state.h"

void warp_hold(Sm *sm, TimedWarp *warp, Stall stall, Cycle until)
{
    warp->held_stall = stall;
    warp->held_until = until;
    warp->is_held = until == NEVER;
    if (warp->is_held)
        sm->held |= UINT64_C(1) << warp->slot;
}

static void release_if_complete(Sm *sm, ResidentBlock *block, TimedBarrier *barrier)
{
    uint32_t expected = barrier->expected ? barrier->expected : block->live_warps;
    if (barrier->arrived == 0 || barrier->arrived < expected)
        return;
    TimedBarrier complete = *barrier;
    *barrier = (TimedBarrier){0};
    warps_release(sm, complete.waiting, complete.latest);
}

void barrier_count_arrival(Sm *sm, TimedWarp *warp, const Operation *operation, Cycle at)
{
    TimedBarrier *barrier = &warp->block->barriers[operation->barrier.number % BLOCK_BARRIERS];
    barrier->arrived++;
    barrier->expected = operation->barrier.expected_warps;
    barrier->latest = MAX(barrier->latest, at);
    Cycle latest = barrier->latest;
    release_if_complete(sm, warp->block, barrier);
    if (!operation->barrier.waits)
        return;
    bool was_last = barrier->arrived == 0;
    warp_hold(sm, warp, STALL_BARRIER, was_last ? latest : NEVER);
    if (!was_last)
        barrier->waiting |= UINT64_C(1) << warp->slot;
}

void barriers_recount(Sm *sm, ResidentBlock *block)
{
    for (int number = 0; number < BLOCK_BARRIERS; number++) {
        TimedBarrier *barrier = &block->barriers[number];
        if (barrier->arrived == 0)
            continue;
        barrier->latest = MAX(barrier->latest, block->free_at);
        release_if_complete(sm, block, barrier);
    }
}

void phase_contribute(Sm *sm, ResidentBlock *block, uint32_t number, Cycle at)
{
    if (number == NO_PHASE)
        return;
    TimedPhase *phase = &block->phases[number];
    g_assert(phase->missing > 0);
    phase->latest = MAX(phase->latest, at);
    if (--phase->missing == 0)
        warps_release(sm, phase->waiting, phase->latest);
}

void phase_await(Sm *sm, TimedWarp *warp, uint32_t number)
{
    if (number == NO_PHASE)
        return;
    TimedPhase *phase = &warp->block->phases[number];
    warp_hold(sm, warp, STALL_LONG_SCOREBOARD, phase->missing ? NEVER : phase->latest);
    if (phase->missing)
        phase->waiting |= UINT64_C(1) << warp->slot;
}
