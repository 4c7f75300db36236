/* The sixteen barriers of a block. A warp arrives when all of its live lanes have. */
#pragma once

#include "engine/sim/machine/state.h"

/* The `mode` of a barrier instruction. Its operands are the result, the barrier's number, the
 * number of threads (0 for all) and the predicate to vote with. */
enum {
    BARRIER_ALIGNED = 1, /* the whole warp must be at this one instruction */
    BARRIER_NO_WAIT = 2,
    BARRIER_COUNTS = 4,
    BARRIER_ALL = 8,
    BARRIER_ANY = 16,
};

Handler barrier_arrive;

/* Lanes of `warp` have exited, so a barrier may have everyone it can get. */
void barrier_after_exit(Warp *warp);
