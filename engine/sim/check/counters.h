/* The listener that counts what the hardware would do, line by line. */
#pragma once

#include "engine/sim/machine/state.h"

/* Fills the profile's counters and lines when the launch finishes. It needs the checks. */
void counters_attach(GridPlan *plan, Profile *profile);
