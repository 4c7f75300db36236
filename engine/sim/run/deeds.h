/* The listener that fills in a launch's Deeds. */
#pragma once

#include "engine/device/deeds.h"
#include "engine/sim/run/plan.h"

/* For a sample, call it after sample_choose. It forgets what `deeds` held. */
void deeds_attach(GridPlan *plan, Deeds *deeds);
