/* A launch's schedule, sorted into the SM's warp slots. */
#pragma once

#include "engine/report/cycles.h"

typedef struct {
    int number, scheduler;
    GArray *spans; /* WarpSpan, in order of time; one warp follows another as blocks end */
} WarpSlot;

typedef struct {
    GArray *slots;   /* WarpSlot: those that were used, by scheduler and then by number */
    uint32_t cycles; /* to the end of the last span */
} WarpSlots;

WarpSlots *warp_slots_new(const CycleProfile *cycles);
void warp_slots_free(WarpSlots *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WarpSlots, warp_slots_free)

/* The cycles from `start` up to `end` that the slot spent in each state. */
StallMix slot_states(const WarpSlot *slot, uint32_t start, uint32_t end);
/* Its longest span in that state within those cycles, or NULL. */
const WarpSpan *slot_span(const WarpSlot *slot, Stall state, uint32_t start, uint32_t end);
