/* A model of L2, to count the bytes that cross to and from DRAM. It starts empty. Blocks that are
 * resident together form a wave; a line stays cached until later waves have brought in as much as
 * L2 holds. Time moves only between waves, so the order of blocks inside one does not matter. */
#pragma once

#include "engine/sim/machine/state.h"

/* Fills the profile's buffers and its DRAM counters when the launch finishes. */
void cache_attach(GridPlan *plan, Profile *profile);
