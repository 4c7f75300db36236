/* A kernel's time from its counters alone. It needs no listing and no time, but is often off by a
 * quarter and sometimes by many times, so no speed check is judged by it. */
#pragma once

#include "engine/sim/machine/state.h"

/* Sets a counted profile's modelled and saturated times, and its bottleneck. */
void rough_estimate(const Grid *grid, Profile *profile);
