/* Runs one SM's blocks ahead of a launch, and undoes that, to learn when they read the clock. */
#pragma once

#include "engine/sim/machine/state.h"

typedef struct Rehearsal Rehearsal;

/* NULL without a listing, or if the blocks fault. */
Rehearsal *rehearsal_new(const GridPlan *plan);
void rehearsal_free(Rehearsal *rehearsal);

/* The cycles (uint64_t) at which the rehearsed warp in the same place read the clock. */
const GArray *rehearsal_readings(const Rehearsal *rehearsal, const Warp *warp);
