/* Finds shared loads that can run as one. A tiled kernel reads many words at constant distances
 * from one address, and they all have one pattern, so it is checked once for all of them. */
#pragma once

#include "engine/sim/decode/facts.h"
#include "engine/sim/decode/merge.h"

enum { MAX_BATCH = 32 };

/* Lists the instruction `first` and the later loads of its basic block that may move up to it,
 * leaving out those already `taken`. Returns how many there are. */
uint32_t batch_collect(const Facts *facts, const Merge *merged, const bool *taken, uint32_t first,
                       uint32_t basic_block_end, uint32_t members[MAX_BATCH]);
