/* Finds extern __shared__ arrays that are taken for separate memory. They all start at one address,
 * which is sound as long as none is read back after another has overwritten it. */
#pragma once

#include "engine/sim/machine/state.h"

/* After the checks. It listens only to a kernel that has several such arrays. */
void aliases_attach(GridPlan *plan);
