/* The listener that finds races, reads of unset memory and missing waits, and puts those and the
 * mistakes that execution announces into words. */
#pragma once

#include "engine/sim/machine/state.h"

/* It must be the plan's first listener. `findings` may be NULL. */
void checks_attach(GridPlan *plan, Findings *findings);
