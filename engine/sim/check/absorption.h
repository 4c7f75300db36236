/* Finds a total in global memory that has grown so large that atomic additions no longer change
 * it: a float stops counting at 16,777,216, and a half at 2,048. */
#pragma once

#include "engine/sim/machine/state.h"

/* After the checks. It listens only to a kernel that adds floats atomically. */
void absorption_attach(GridPlan *plan, Findings *findings);
