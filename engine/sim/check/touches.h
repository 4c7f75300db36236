/* The listener that records exactly which bytes of global memory a launch touches. */
#pragma once

#include "engine/sim/machine/state.h"

typedef struct Touches Touches;

/* The plan owns the result. */
Touches *touches_attach(GridPlan *plan);

/* Hands over what the attempt has touched since the last call. No thread may be running it. */
void touches_collect(Touches *touches, Footprint *footprint);
