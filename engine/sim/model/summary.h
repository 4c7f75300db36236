#pragma once

#include "engine/sim/machine/state.h"

/* Works out the launch's time when it finishes, from what earlier listeners put in the profile. */
void summary_attach(GridPlan *plan, Profile *profile);
