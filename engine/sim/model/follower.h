/* The listener that records chosen blocks of a launch for the cycle-level model. */
#pragma once

#include "engine/sim/machine/state.h"
#include "engine/sim/model/estimate.h"

enum { FULL_RECORD_BUDGET = 2500000 };

/* How many blocks the busiest SM gets, or as many as are worth following. */
uint64_t follower_count(uint64_t blocks, uint32_t sms, uint32_t resident_blocks);

/* Indices (uint32_t, ascending), one from each of `count` stretches of the grid. The first is 0. */
GArray *follower_spread(uint64_t blocks, uint64_t count);

/* Follows the blocks in `chosen`, which it keeps, until their records grow too large. Without
 * `chosen` it follows all. `record_budget` is in steps and operations, for the blocks that are
 * resident together. The result (BlockRecord, in no order) lasts as long as the plan. */
GPtrArray *follower_attach(GridPlan *plan, const MachineKernel *kernel, GArray *chosen,
                           uint64_t record_budget);

/* Puts records in the order of their blocks. */
void follower_sort(GPtrArray *records);
/* The same, and gives the load of each. The caller frees those. */
BlockLoad *follower_sorted_loads(GPtrArray *records);
