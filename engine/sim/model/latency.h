/* The time that loads add to a warp's clock, in kernels that read it. Each block has an L1 and an
 * L2 of its own for this, both empty at first, as if it ran alone on the GPU. */
#pragma once

#include "engine/sim/machine/state.h"

/* Cycles from a load to the use of its value; they differ little between the models. */
enum { SHARED_LATENCY = 29, L1_LATENCY = 33, L2_LATENCY = 270, DRAM_LATENCY = 640 };

void latency_attach(GridPlan *plan);
