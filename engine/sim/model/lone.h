/* The clock of a warp that is alone on the GPU, worked out as it runs. See clock.h. */
#pragma once

#include "engine/sim/machine/state.h"

void lone_attach(GridPlan *plan);

/* What the warp's instructions have taken so far, with what it has been made to wait. */
uint64_t lone_issue_cycles(const ClockEvent *event);
