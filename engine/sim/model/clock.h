/* What a kernel reads from clock() and %globaltimer.
 *
 * With a listing, the blocks of one SM are rehearsed and timed cycle by cycle, and each warp then
 * reads the cycles at which its like read the clock. Without one, a warp is timed as if it were
 * alone on the GPU, with the same L1, L2 and DRAM. */
#pragma once

#include "engine/sim/machine/state.h"

/* It does nothing for a kernel that never reads a clock. */
void clock_attach(GridPlan *plan);
