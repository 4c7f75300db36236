/* The listener that keeps the first steps of a few warps of the first block, for pictures. */
#pragma once

#include "engine/sim/machine/state.h"

/* Fills the profile's trace. */
void trace_attach(GridPlan *plan, Profile *profile);
