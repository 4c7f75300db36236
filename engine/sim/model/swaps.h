/* Loops around a compare-and-swap of global memory. The simulator runs blocks one after another, so
 * nearly every try holds. On a GPU each success makes all the rivals for that word go round again,
 * so a word changes at most once in a trip to L2 and back. */
#pragma once

#include "engine/sim/model/sm/census.h"

/* What the most fought-over word takes; 0 if there is none. */
double swaps_least_cycles(const CensusRequest *request, const Costs *costs);
